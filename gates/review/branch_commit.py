"""The commit that holds a branch review.

Each agent's record is committed as it comes, so that none is lost. The next one takes
that commit's place, so a panel leaves one commit, unless it may have been pushed.
"""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import NOT_REVIEWS
from gates.repo import index, own_commits, trees
from gates.repo.git import Repo
from gates.repo.trees import PLAIN_FILE, REVIEWS, Commit, known_commit
from gates.review import state, typed_state
from gates.system import locks
from gates.system.errors import Refused
from gates.system.text import plain
from gates.trust.policy import Policy
from gates.trust.record import Record

# It passes commitlint's conventional rules.
DEFAULT_MESSAGE = "chore(review): record the branch review"

_MESSAGES_READ = 1000
_SIGNED_OFF = re.compile(r"(?im)^signed-off-by:")


class _Made(NamedTuple):
    """The last commit that gates made in this work tree for an agent."""

    commit: str
    run: str
    verdicts: tuple[str, ...]


def _made_file(repo: Repo) -> str:
    return state.of_worktree(repo.common_dir, repo.top, "branch-commit", "made.json")


def lock_branch(repo: Repo) -> locks.Lock:
    """Reviewers finish together, and only one may move the branch at a time."""
    return locks.lock(state.of_worktree(repo.common_dir, repo.top, "branch-commit"))


def head_to_record_on(repo: Repo, record: Record) -> Commit:
    head = known_commit(repo, "HEAD")
    if trees.tree_without(repo, head.tree, REVIEWS) != record.tree:
        raise Refused(
            "The branch has moved on since the review began, so nothing was recorded. "
            "Review it again."
        )
    return head


def _replaceable(repo: Repo, head: Commit, run: str) -> _Made | None:
    made = typed_state.load(_Made, _made_file(repo))
    if made is None or (made.commit, made.run) != (head.id, run):
        return None
    if own_commits.is_in_another_ref(repo, head.id):
        return None
    return made if run or own_commits.pushes_leave_a_ref(repo) else None


def _verdict(record: Record) -> str:
    outcome = "Approved" if record.approved else "Changes requested"
    return textwrap.fill(f"{outcome} by {plain(record.reviewer.name)}.", 72)


def _message(
    repo: Repo, record: Record, policy: Policy, verdicts: Sequence[str]
) -> str:
    message = policy.review_commit_message.strip()
    if not message:
        message = "\n".join([DEFAULT_MESSAGE, "", *sorted(verdicts)])
    base = record.base_commit
    others = own_commits.messages(repo, base, _MESSAGES_READ, NOT_REVIEWS)
    if any(map(_SIGNED_OFF.search, others)) and not _SIGNED_OFF.search(message):
        message += f"\n\nSigned-off-by: {own_commits.committer(repo)}"
    return f"{message}\n"


def build_commit(
    repo: Repo,
    head: Commit,
    record: Record,
    data: bytes,
    strays: Sequence[str],
    policy: Policy,
    run: str,
) -> str:
    """A commit to put in HEAD's place, with the record and without the strays.

    `run` names the `gates review` that asked, if one did: nothing is pushed during it.
    """
    entries: dict[str, tuple[str, str] | None] = dict.fromkeys(strays)
    entries[record.path] = (PLAIN_FILE, index.store(repo, data))
    tree = index.tree_with(repo, head.tree, entries)
    by_agent = record.reviewer.kind == "agent"
    replaced = _replaceable(repo, head, run) if by_agent else None
    parent, verdicts = head.id, [_verdict(record)]
    if replaced:
        parent, verdicts = head.parents[0], [*replaced.verdicts, *verdicts]
    message = _message(repo, record, policy, verdicts)
    commit = own_commits.commit_on(repo, parent, tree, message)
    if by_agent:
        state.save(_made_file(repo), _Made(commit, run, tuple(verdicts)))
    return commit
