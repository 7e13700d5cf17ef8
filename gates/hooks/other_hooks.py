"""Running the project's other hooks before a review, so that a formatter cannot spoil it afterwards."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.change import in_reviews, signed_trees
from gates.explain.staging import stage_command
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.review import state
from gates.review.subject import Subject
from gates.system.errors import Refused, Undecided
from gates.system.text import some

_ARGUMENT_BYTES = 100_000
_LINES_SHOWN = 60


class Runner(NamedTuple):
    argv: Sequence[str]  # pre-commit or prek
    ours: Sequence[str]  # the ids to skip


def _passed_file(repo: Repo) -> str:
    return state.of_worktree(repo.common_dir, repo.top, "hooks.json")


def _content(repo: Repo, subject: Subject) -> state.Json:
    return {"tree": signed_trees(repo, subject.change)[1]}


def are_due(repo: Repo, subject: Subject) -> bool:
    """A branch's commits are already made, so no hook will touch them."""
    return subject.branch is None and state.load(_passed_file(repo)) != _content(
        repo, subject
    )


def _batches(paths: Sequence[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for path in paths:
        batch.append(f"./{path}" if path.startswith("-") else path)
        if (size := size + len(os.fsencode(path)) + 9) > _ARGUMENT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:  # With no files, the framework would stash.
        yield batch


def _failures(
    repo: Repo, runner: Runner, paths: Sequence[str], timeout: int
) -> Iterator[str]:
    from gates.system import processes

    env = processes.project_environment() | {
        "SKIP": ",".join(filter(None, [os.environ.get("SKIP"), *runner.ours]))
    }
    env |= {
        name: value for name, value in os.environ.items() if name == "PRE_COMMIT_HOME"
    }
    for batch in _batches(paths):
        done = processes.run(
            [*runner.argv, "run", "--color=never", "--files", *batch],
            repo.top,
            timeout,
            env=env,
        )
        if done.code is None:
            raise Undecided(
                f"The project's other hooks ran for over {timeout} s, and were stopped. Run them yourself."
            )
        if done.code:
            yield (done.stdout + done.stderr).decode(errors="replace")


def run(repo: Repo, subject: Subject, runner: Runner, again: str) -> None:
    """On what a commit would give them, but for files with unstaged edits: those are not ours to touch or stash."""
    dirty = set(unstaged_paths(repo))
    files = (
        trees.diff(repo, "HEAD", subject.change.after)
        if subject.amend
        else subject.change.files
    )
    paths = [
        file.path
        for file in files
        if file.new.mode != trees.ABSENT and not in_reviews(file.path)
    ]
    failed = "".join(
        _failures(
            repo,
            runner,
            [p for p in paths if p not in dirty],
            subject.trust.policy.review_timeout,
        )
    )
    output = "".join(
        f"| {line[:300]}\n" for line in failed.splitlines()[-_LINES_SHOWN:]
    )
    if fixed := [path for path in unstaged_paths(repo) if path not in dirty]:
        raise Refused(
            f"The project's hooks changed {some(fixed)}.\n{output}"
            f"Stage that, and go again:\n    {stage_command(fixed)}\n    {again}"
        )
    if failed:
        raise Refused(
            f"The project's hooks fail, as the commit would.\n{output}Fix that, stage it, and go again:\n    {again}"
        )
    if dirty.isdisjoint(paths):
        state.save(_passed_file(repo), _content(repo, subject))
