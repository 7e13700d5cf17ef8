"""Doctor's verdict on the way from git to each gate, by what really fires."""

import re
from collections.abc import Iterator

from gates.hooks import managers
from gates.hooks.checks import Check, config_checks, git_hook_check, init_command
from gates.hooks.frameworks import installed_framework
from gates.hooks.git_hooks import fired_script, is_installed, remember_that_it_fired
from gates.hooks.scripts import HUSKY, LEFTHOOK, PREK, writer_of
from gates.repo.git import Repo
from gates.setup.doctor.sample import SAMPLE, Outcome, send_sample
from gates.setup.doctor.versions import version
from gates.system.text import quote
from gates.trust.hook_names import GIT_HOOKS, PRE_COMMIT, PRE_PUSH
from gates.trust.lookup import has_policy

_GATE_NAMES = {PRE_COMMIT: "commit gate", PRE_PUSH: "push gate"}
_LINES_SHOWN = 12


def _said(outcome: Outcome) -> str:
    return "".join(f"\n{line}" for line in outcome.output.splitlines()[-_LINES_SHOWN:])


def _can_send(repo: Repo, hook: str) -> bool:
    """A push is judged by the policy of its base."""
    return hook == PRE_COMMIT or has_policy(repo, "HEAD")


def settled_hook_check(repo: Repo, hook: str) -> Check:
    """Where reading a person's script finds no way to the gates, running it decides."""
    script = fired_script(repo, hook)
    if script and not writer_of(script) and not is_installed(repo, hook):
        if not _can_send(repo, hook):
            if is_installed(repo, PRE_COMMIT):
                return Check(f"{hook} hook", "ok", "a script of your own")
            return git_hook_check(repo, hook)
        outcome = send_sample(repo, hook)
        if outcome and outcome.was_blocked:
            remember_that_it_fired(repo, hook)
    return git_hook_check(repo, hook)


def _let_through(repo: Repo, hook: str, outcome: Outcome) -> Check:
    name, route = _GATE_NAMES[hook], outcome.route
    if route.is_own_script and outcome.code != 0:
        detail = f"{route.through} failed before any gate was seen:{_said(outcome)}"
        return Check(name, "warn", detail, "Mend that, then run doctor again.")
    detail = f"did not block a sample change; {route.through} said:{_said(outcome)}"
    if route.is_own_script:
        fix = "Make that script reach the gates, and exit with their status."
        return Check(name, "fail", detail, fix)

    script = fired_script(repo, hook)
    entry_ran = re.search(r"(commit|review|push)[- ]gate", outcome.output)
    is_ours_to_replace = route.through not in (HUSKY, LEFTHOOK)
    if script and is_ours_to_replace and (SAMPLE in outcome.output or not entry_ran):
        detail = f"it does not pass on a hook's failure (exit {outcome.code})"
        move = f"mv {quote(script)} {quote(f'{script}.broken')}"
        fix = f"Run: {move} && {init_command(repo)}"
        return Check(f"{hook} hook", "fail", detail + _said(outcome), fix)
    path = managers.manager_of(repo).path_for(hook)
    fix = (
        f"Check the gates entry in {path}, and any setting that skips it. "
        f"If it cannot find gates, run: {init_command(repo)}"
    )
    return Check(name, "fail", detail, fix)


def _gate_fires(repo: Repo, hook: str) -> Check:
    name = _GATE_NAMES[hook]
    outcome = send_sample(repo, hook) if _can_send(repo, hook) else None
    if outcome is None:
        return Check(name, "ok", "not tried until the policy is committed")
    if not outcome.was_blocked:
        return _let_through(repo, hook, outcome)
    return Check(
        name, "ok", f"blocked a sample change, through {outcome.route.through}"
    )


def checks(repo: Repo) -> Iterator[Check]:
    config = config_checks(repo)
    yield from config
    framework = installed_framework(repo, PRE_COMMIT)
    if framework:
        least = (0, 1) if framework.name == PREK else (3, 2)
        yield version(framework.name, [*framework.argv, "--version"], least)
    for hook in GIT_HOOKS:
        installed = settled_hook_check(repo, hook)
        yield installed
        if all(check.status != "fail" for check in (*config, installed)):
            yield _gate_fires(repo, hook)
