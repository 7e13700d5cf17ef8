"""An agent commits or pushes.

The gates decide now if what goes in is known. Otherwise a git hook must.
"""

import os
from collections.abc import Callable
from functools import partial

from gates.guard.actions import Session
from gates.guard.answer import Refusal
from gates.guard.inspection import Breach, Commit, Inspection, Push
from gates.guard.places import Location
from gates.hooks.managers import gates_in_use
from gates.repo.git import GitError, Repo
from gates.shell.calls import UNKNOWN
from gates.system.errors import Refused
from gates.system.text import plain_lines
from gates.trust.hook_names import GATES_AT_COMMIT, PUSH_GATE

# Is handed the repository, and whether that is surely the one that git would use.
Check = Callable[[Repo, bool], Refusal | None]


def _refusal(rule: str, repo: Repo, session: Session) -> Refusal:
    from gates.guard.reasons import refusal

    return refusal(Breach(rule, repo.top), session)


def _check_commit(
    commit: Commit, session: Session, repo: Repo, is_sure: bool
) -> Refusal | None:
    gates = gates_in_use(repo)
    if not {*gates} & {*GATES_AT_COMMIT}:
        return None
    if commit.of_index and is_sure:
        from gates.hooks.commit_gates import run_commit_gates

        results = run_commit_gates(
            repo, gates, commit.amend, session.agents_gate, session.reader()
        )
        failed = [result for result in results if not result.passed]
        message = "\n\n".join(result.message for result in failed)
        return Refusal(failed[0].gate, message) if failed else None
    if not session.runs_git_hooks:
        return _refusal("unjudged-commit", repo, session)
    from gates.hooks.git_hooks import is_installed

    return None if is_installed(repo) else _refusal("hook-missing", repo, session)


def _check_push(
    push: Push, session: Session, repo: Repo, is_sure: bool
) -> Refusal | None:
    from gates.explain.push_message import check_push
    from gates.repo.planned_push import planned_push

    if PUSH_GATE not in gates_in_use(repo):
        return None
    planned = None
    if push.args is not None and is_sure:
        planned = planned_push(repo, push.args)
    if planned is None:
        return _refusal("unjudged-push", repo, session)
    outcome = check_push(repo, planned.remote, planned.refs, session.reader())
    return None if outcome.passed else Refusal(PUSH_GATE, outcome.message)


def _open(cwd: str, env: dict[str, str]) -> Repo | None:
    if UNKNOWN in "".join([cwd, *env.values()]):
        return None
    try:
        return Repo(cwd, {**os.environ, **env})
    except GitError:  # Not a repository, or not yet.
        return None


def _in_repository(
    check: Check, location: Location, session: Session
) -> Refusal | None:
    repo = _open(location.cwd, location.env)
    is_sure = repo is not None
    if repo is None and not session.runs_git_hooks:
        # No hook will know better, and it may be this project or a new worktree of it.
        repo = _open(session.cwd, {})
    if repo is None:
        return None
    try:
        with repo:
            return check(repo, is_sure)
    except (Refused, GitError) as error:
        reason = plain_lines(f"gates could not decide on this command. {error}")
        return Refusal("undecided", reason)


def _distinct(commits: list[Commit]) -> list[Commit]:
    """A loop may repeat one many times."""
    by_effect = {
        (each.location.cwd, *each.location.env.items(), each.of_index): each
        for each in commits
    }
    return [*by_effect.values()]


def gates_refusal(inspection: Inspection) -> Refusal | None:
    session = inspection.session
    for commit in _distinct(inspection.commits):
        check = partial(_check_commit, commit, session)
        if refusal := _in_repository(check, commit.location, session):
            return refusal
    for push in inspection.pushes:
        check = partial(_check_push, push, session)
        if refusal := _in_repository(check, push.location, session):
            return refusal
    return None
