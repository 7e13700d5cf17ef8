"""`gates init`. Each step looks at what is there, so it can be stopped and redone."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.change import staged_change
from gates.clients import shipped, wiring
from gates.clients.calling import current_reader
from gates.decision.review_setup import is_setup
from gates.explain import steps
from gates.hooks import checks
from gates.hooks.checks import Check
from gates.hooks.frameworks import Framework, framework_for
from gates.hooks.managers import FRAMEWORK, Manager, manager_of
from gates.hooks.scripts import HUSKY
from gates.repo import remotes
from gates.repo.edits import Edits
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.setup import git_hooks, project, workflows
from gates.setup.doctor.hooks import settled_hook_check
from gates.setup.doctor.trust import unlisted_keys
from gates.setup.entries import placing
from gates.setup.entries.pre_commit import has_three_plain_hooks
from gates.setup.summary import print_sections, row, staged_rows
from gates.setup.uninstall import framework_has_nothing_left
from gates.system.invocation import gates_command, keys_folder
from gates.system.launchers import install_launchers
from gates.system.text import quote, some
from gates.trust.hook_configs import HookConfig, Pin
from gates.trust.hook_names import COMMIT_GATES, GIT_HOOKS, PRE_COMMIT
from gates.trust.keys import my_address, signer_lines
from gates.trust.lookup import trust_at
from gates.trust.policy import POLICY_PATH
from gates.trust.signers import has_address


class InitOptions(NamedTuple):
    pin: Pin | None
    clients: Sequence[str]
    shared: bool
    pipeline: bool
    ci: bool
    team: bool


def _plan_project(edits: Edits, options: InitOptions, manager: Manager) -> HookConfig:
    """Returns the hook config as it will be."""
    is_adopted = project.is_adopted(edits)
    placing.add_entries(edits, manager, options.pin, is_adopted)
    config = placing.config_after(edits, manager.path_for(PRE_COMMIT))
    if not is_adopted:
        project.adopt(edits, signer_lines(edits.repo), options.team)
    elif options.team:
        project.let_ci_decide(edits)
    project.add_panel(edits)
    project.update_shipped(edits)
    if options.pipeline:
        project.add_pipeline(edits)
    if options.ci:
        project.add_workflows(edits, config.pin)
    return config


def _install_git_hooks(
    repo: Repo, manager: Manager, config: HookConfig, framework: Framework | None
) -> str:
    """Says how git now reaches the gates."""
    if manager.name != HUSKY:
        git_hooks.remove_worktree_hooks(repo)
    if framework:
        git_hooks.install_framework(repo, config, framework)
        return f"through {framework.name}"
    if manager.name == HUSKY:
        is_there = git_hooks.install_husky(repo, config.pin)
    else:
        is_there = git_hooks.install_lefthook(repo, config.pin)
    if is_there:
        return f"through {manager.name}"
    return f"directly, until {manager.name} installs its own"


def _from_here(edits: Edits, path: str) -> str:
    return quote(os.path.relpath(os.path.join(edits.repo.top, path)))


def _staging_notes(edits: Edits, manager: Manager) -> Iterator[str]:
    if edits.partly_staged:
        yield f"Your own edits to {some(edits.partly_staged)} are still unstaged."
    if manager.name == FRAMEWORK and manager.place in edits.partly_staged:
        command = f"git add {_from_here(edits, manager.place)}"
        yield f"The hooks run only once their config is staged whole: {command}"
    added = [path for path, staged in edits.staged.items() if staged.data is not None]
    ignored = edits.ignored(added) if added else []
    if ignored:
        yield (
            "Staged although git ignores them, as reviews depend on the committed "
            f"copy: {some(ignored)}"
        )


def _pin_notes(edits: Edits, config: HookConfig) -> Iterator[str]:
    if config.pin is None and config.path in edits.staged:
        yield "Nothing pins the version of gates."
        yield "Each colleague installs gates and runs `gates init`."
        yield "To pin a version, use --repo and --rev."
    if config.pin and has_three_plain_hooks(config):
        yield f"Releases after 0.1.0 have one quicker hook, {COMMIT_GATES}. For that:"
        yield f"    {gates_command()} init --repo {quote(config.pin.repo)} --rev REV"


def _github_steps(edits: Edits, pin: Pin | None) -> list[str]:
    if workflows.WORKFLOW not in edits.staged:
        return []
    remote = remotes.my_remote(edits.repo)
    base = remotes.fetched_default(edits.repo, remote) if remote else None
    branch = base.branch if base else remotes.current_branch(edits.repo)
    return workflows.next_steps(pin, branch or remotes.USUAL_DEFAULTS[0])


def _how_to_be_listed(repo: Repo) -> Iterator[str]:
    trust = trust_at(repo, "HEAD")
    if not trust.adopted or not unlisted_keys(repo, trust):
        return
    address = my_address(repo)
    is_alone = all(has_address(person, address) for person in trust.signers.people)
    yield "Your reviews count once your keys are listed. Send these lines to"
    if is_alone:
        yield "your other machine, and add them there with `gates trust add FILE`:"
    else:
        yield "a maintainer, or add them with `gates trust add FILE` in a pull request:"
    yield "\n" + signer_lines(repo).rstrip("\n")
    if is_alone:
        _, *if_it_is_lost = steps.to_list_a_key(trust.signers, current_reader())
        yield ""
        yield from steps.step_lines(if_it_is_lost)


def _our_paths_among_others(edits: Edits) -> list[str]:
    """Beside the user's staged work, a commit names our files, if they are clean."""
    staged = edits.all_staged()
    ours = staged & (edits.paths | shipped.reviewers().keys())
    if ours == staged or ours & set(unstaged_paths(edits.repo)):
        return []
    return [_from_here(edits, path) for path in sorted(ours)]


def _changes_the_setup(edits: Edits) -> bool:
    trust = trust_at(edits.repo, "HEAD")
    ours = [f for f in staged_change(edits.repo).files if f.path in edits.paths]
    return trust.adopted and any(is_setup(edits.repo, f, trust.policy) for f in ours)


def _next_step(edits: Edits, has_failed: bool) -> Iterator[str]:
    is_first = edits.committed(POLICY_PATH) is None
    commit = f'git commit -m "{"Adopt gates" if is_first else "Set up more of gates"}"'
    if not is_first and _changes_the_setup(edits):
        who = "this changes the review set-up, so a listed person signs it"
        sign = steps.to_ask_a_person(who, steps.Commands(), current_reader(), True)
        yield from steps.step_lines(sign)
        yield f"Next: {commit}"
    elif is_first or edits.all_staged() & edits.staged.keys():
        yield " ".join(["Next:", commit, *_our_paths_among_others(edits)])
    elif has_failed:
        yield f"This clone is not gated yet. Mend that, and run: {gates_command()} init"
    else:
        yield f"This clone is set up. To check it: {gates_command()} doctor"


def _faults(repo: Repo) -> list[Check]:
    found = checks.config_checks(repo)
    found += [settled_hook_check(repo, hook) for hook in GIT_HOOKS]
    return [check for check in (*found, *wiring.faults(repo)) if check.status != "ok"]


def init(repo: Repo, options: InitOptions) -> int:
    signer_lines(repo)  # makes the keys
    edits, manager = Edits(repo), manager_of(repo)
    config = _plan_project(edits, options, manager)
    bridges = wiring.install(edits, options.clients, options.shared)
    framework = framework_for(repo, config) if manager.name == FRAMEWORK else None
    leaves_framework = framework is None and framework_has_nothing_left(edits)

    install_launchers()
    backups = wiring.back_up(edits)
    if leaves_framework:
        git_hooks.uninstall_framework(repo)
    edits.apply()
    way = _install_git_hooks(repo, manager, config, framework)
    wiring.remember(repo, options.clients)

    done = [row("keys", keys_folder()), *staged_rows(edits)]
    done.append(row("git hooks", f"pre-commit and pre-push, {way}"))
    done += [row("bridge", path) for path in bridges.files]
    done += [row("backup", path) for path in backups]
    faults = _faults(repo)
    has_failed = any(check.status == "fail" for check in faults)
    print_sections(
        done,
        [*_staging_notes(edits, manager), *_pin_notes(edits, config)],
        *([step] for step in bridges.steps),
        _github_steps(edits, config.pin),
        [f"{check.name}: {check.detail}.\n{check.fix}" for check in faults],
        _how_to_be_listed(repo),
        _next_step(edits, has_failed),
    )
    return 1 if has_failed else 0
