"""Would Claude Code run the bridge, and does the registered command answer?"""

import os
from collections.abc import Iterator

from gates.clients import hook_entries, proving
from gates.clients.claude import CLIENT, LOCAL, SHARED, key_rules, settings_checks
from gates.clients.claude.models import FORCE, PARENTS, forced_model
from gates.clients.hook_entries import Settings
from gates.hooks.checks import Check
from gates.repo.git import Repo
from gates.system.invocation import gates_command


def _fix(repo: Repo, command: str, path: str) -> str:
    init = f"Run: {gates_command()} init"
    if path == os.path.join(repo.top, LOCAL):
        return init
    if path != os.path.join(repo.top, SHARED):  # init does not edit that file.
        return f"Remove its entries from {path}.\n{init}"
    return init if hook_entries.is_portable(command) else f"{init} --shared"


def _fires(repo: Repo, command: str, has_no_shell: bool, path: str) -> Check:
    argv = ["sh", "-c", command]
    if has_no_shell:
        argv = [command.replace("${CLAUDE_PROJECT_DIR}", repo.top)]
    env = {"CLAUDE_PROJECT_DIR": repo.top}
    failure = proving.sample_failure(repo, CLIENT.name, argv, env)
    if failure:
        return Check(
            "bridge", "fail", f"{command} {failure}", _fix(repo, command, path)
        )
    return Check("bridge", "ok", f"{command} {proving.REFUSED}")


def _forced_model(files: dict[str, Settings]) -> Iterator[Check]:
    env, place = dict(os.environ), "the environment"
    for path, settings in files.items():
        values = settings.get("env", {})
        env |= {name: str(value) for name, value in values.items()}
        if FORCE in values:
            place = path
    model = forced_model(env)
    if model:
        shown = "the model of the session" if model == PARENTS else model
        detail = f"every reviewer runs on {shown}, not on its own"
        yield Check("model", "warn", detail, f"Remove {FORCE} from {place}.")


def _not_registered() -> Check:
    fix = (
        f"Run: {gates_command()} init\nIf you do not use Claude Code, add --no-claude."
    )
    return Check("bridge", "fail", "not registered in Claude Code's settings", fix)


def checks(repo: Repo) -> Iterator[Check]:
    files, faults = settings_checks.load_all(repo).files, settings_checks.faults(repo)
    commands = {
        (entry.hook["command"], "args" in entry.hook): path
        for path, settings in files.items()
        for entry in hook_entries.ours(settings)
    }
    yield from faults
    yield from _forced_model(files)
    if not commands:
        if not faults:
            yield _not_registered()
        return
    for (command, has_no_shell), path in commands.items():
        yield _fires(repo, command, has_no_shell, path)
    init = f"Run: {gates_command()} init"
    if len(commands) > 1:
        detail = "registered under different commands, so it runs twice for each event"
        fix = "Keep the entries of one settings file, and remove the others."
        yield Check("bridge", "warn", detail, fix)
    if set(commands.values()) == {os.path.join(repo.top, SHARED)}:
        detail = f"only in {SHARED}, which a session started in a subfolder skips"
        yield Check("bridge", "warn", detail, init)
    if not key_rules.are_in(files.values()):
        detail = "no deny rule keeps the agent's tools from your keys"
        yield Check("Claude settings", "warn", detail, init)
    yield proving.last_real_call(repo, CLIENT.name)
