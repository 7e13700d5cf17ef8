"""Commands that stage what a review must cover."""

import os
from collections.abc import Iterator, Sequence

from gates.change.change import Change, staged_change
from gates.explain.steps import Step
from gates.repo.argv import is_on
from gates.repo.caller import calling_git
from gates.repo.git import Repo
from gates.repo.index import Unmerged, unstaged_paths
from gates.system.text import quote, some


def on_paths(command: str, paths: Sequence[str]) -> str:
    """Spelled so that it works in any folder, and with any name."""
    at_top = not os.environ.get("GIT_PREFIX") and os.path.lexists(".git")
    has_wildcard = any(mark in path for path in paths for mark in "*?[\\:")
    if has_wildcard or not at_top:
        paths = [f":(top,literal){path}" for path in paths]
    return f"{command} -- {' '.join(map(quote, paths))}"


def stage_command(paths: Sequence[str]) -> str:
    return on_paths("git add", paths)


def in_real_index(repo: Repo, change: Change, amend: bool) -> Change:
    """Under `commit -a`, `-p` or `PATH` the hook sees another index than a reviewer."""
    if not repo.index.endswith(".lock"):
        return change
    try:
        return staged_change(repo, amend, os.path.join(repo.git_dir, "index"))
    except Unmerged:
        return change._replace(files=(), records=())


def _stage_the_same(paths: Sequence[str]) -> str:
    """The command that stages what this `git commit` took from the work tree."""
    commit = calling_git("commit")
    if commit and (is_on(commit, "patch") or is_on(commit, "interactive")):
        return on_paths("git add --patch", paths)
    if commit and is_on(commit, "all"):
        return "git add --update"
    return stage_command(paths)


def before_a_review(repo: Repo, change: Change, real: Change) -> Iterator[Step]:
    # pre-commit has put the user's unstaged edits aside, so any left are a hook's.
    in_pre_commit = "PRE_COMMIT" in repo.env and "GIT_INDEX_FILE" in repo.env
    if in_pre_commit and (fixed := unstaged_paths(repo)):
        yield Step(
            f"An earlier hook changed {some(fixed)}. "
            "Stage those first, or the review will go stale:",
            [stage_command(fixed)],
        )
    if unstaged := [file.path for file in sorted(set(change.files) - set(real.files))]:
        text = "A review covers what is staged, so stage it first:"
        yield Step(text, [_stage_the_same(unstaged)])
    committed = {file.path for file in change.files}
    if extra := [file.path for file in real.files if file.path not in committed]:
        yield Step(
            "A review covers all that is staged, "
            f"so commit or unstage {some(extra)} first."
        )
