"""Running the project's own commit hooks before a review.

A formatter that ran only at the commit would make the review stale.
"""

import os
from collections.abc import Iterator, Sequence

from gates.change.change import in_reviews, signed_trees
from gates.explain.staging import stage_command
from gates.hooks import managers
from gates.hooks.bypass import listed_in, skipping
from gates.hooks.frameworks import framework_for
from gates.hooks.git_hooks import fired_script
from gates.hooks.scripts import HUSKY, LEFTHOOK, LEGACY, own_path, text_at, writer_of
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.review.subject import Subject, resolve
from gates.system import events, processes
from gates.system.errors import Refused, Undecided
from gates.system.files import write_atomically
from gates.system.text import plain_lines, some
from gates.trust.hook_configs import HookConfig
from gates.trust.hook_names import COMMIT_GATES, LEFTHOOK_JOBS, PRE_COMMIT

_ARGUMENT_BYTES = 100_000
_LINES_SHOWN = 60
_LINE_LENGTH = 300
Command = list[str]


def _batches(paths: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for path in paths:
        batch.append(f"./{path}" if path.startswith("-") else path)
        size += len(os.fsencode(path)) + 9  # and its pointer
        if size > _ARGUMENT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:  # With no files, the framework would stash.
        yield batch


def _legacy_hook(repo: Repo, manager: str) -> list[Command]:
    """The user's own script, which the framework moved aside and runs first."""
    script = own_path(repo, PRE_COMMIT + LEGACY)
    is_run = manager == managers.FRAMEWORK and os.access(script, os.X_OK)
    return [[script]] if is_run else []


def _commands(
    repo: Repo, manager: str, config: HookConfig, paths: Sequence[str]
) -> list[Command]:
    if manager == managers.FRAMEWORK:
        run = [*framework_for(repo, config).argv, "run", "--color=never", "--files"]
        return [[*run, *batch] for batch in _batches(paths)]
    # Their own script knows where their programs are. Without it, nothing would run.
    script = fired_script(repo, PRE_COMMIT)
    if script is None:
        return []
    if writer_of(script) == LEFTHOOK:
        return [[script, "--no-auto-install", "--no-tty"]]
    in_husky = script.startswith(os.path.join(repo.top, os.path.dirname(config.path)))
    return [[script]] if manager == HUSKY and in_husky else []


def _environment(config: HookConfig) -> dict[str, str]:
    env = processes.project_environment()
    if "PRE_COMMIT_HOME" in os.environ:
        env["PRE_COMMIT_HOME"] = os.environ["PRE_COMMIT_HOME"]
    gates = [gate for hook in config.ours for gate in hook.gates]
    env |= skipping([COMMIT_GATES, *gates])
    excluded = {*listed_in(env, "LEFTHOOK_EXCLUDE"), LEFTHOOK_JOBS[PRE_COMMIT]}
    return {**env, "LEFTHOOK_EXCLUDE": ",".join(sorted(excluded)), "NO_COLOR": "1"}


def _failures(
    repo: Repo, commands: list[Command], env: dict[str, str], timeout: int
) -> str:
    """The end of what the commands that failed have printed."""
    lines = []
    for command in commands:
        done = processes.run(command, repo.top, timeout, env=env)
        if done.code is None:
            raise Undecided(
                f"The project's other hooks ran for over {timeout} s, and were "
                "stopped. Run them yourself."
            )
        if done.code:
            output = (done.stdout + done.stderr).decode(errors="replace")
            lines += output.splitlines() or [f"exit {done.code}"]
    shown = lines[-_LINES_SHOWN:]
    return plain_lines("".join(f"| {line[:_LINE_LENGTH]}\n" for line in shown))


def _staged_paths(repo: Repo, subject: Subject) -> list[str]:
    """What a commit would give its hooks."""
    head = trees.read_commit(repo, "HEAD")
    files = trees.diff(repo, head.tree, subject.change.after) if head else ()
    present = [f for f in files or subject.change.files if f.new.mode != trees.ABSENT]
    return [file.path for file in present if not in_reviews(file.path)]


def run_before_review(repo: Repo, subject: Subject, again: str) -> None:
    """Hooks that stage their fixes may change the index. `again` is the typed command.

    A branch's commits are already made, so no hook will touch them.
    """
    passed_file = events.state_path(repo.git_dir, "hooks-passed")
    tree = signed_trees(repo, subject.change)[1]
    if subject.branch is not None or text_at(passed_file) == tree:
        return
    manager = managers.manager_of(repo)
    config = managers.saved_config(repo, manager.path_for(PRE_COMMIT))
    commands = _legacy_hook(repo, manager.name)
    has_others = manager.name == LEFTHOOK or config.others  # lefthook's may be remote.
    if not (commands or has_others):
        return

    # Files with unstaged edits are not ours to touch or to stash.
    dirty = set(unstaged_paths(repo))
    paths = _staged_paths(repo, subject)
    clean = [path for path in paths if path not in dirty]
    if has_others:
        commands += _commands(repo, manager.name, config, clean)
    timeout = subject.trust.policy.review_timeout
    failures = _failures(repo, commands, _environment(config), timeout)

    fixed = [path for path in unstaged_paths(repo) if path not in dirty]
    if fixed:
        raise Refused(
            f"The project's hooks changed {some(fixed)}.\n{failures}"
            f"Stage that, and go again:\n    {stage_command(fixed)}\n    {again}"
        )
    if failures:
        raise Refused(
            f"The project's hooks fail, as the commit would.\n{failures}"
            f"Fix that, stage it, and go again:\n    {again}"
        )
    if clean == paths:
        formatted = resolve(repo, subject.amend).change
        write_atomically(passed_file, signed_trees(repo, formatted)[1].encode())
