"""Which pull requests a merge group holds.

GitHub gives each one in a queue a branch, gh-readonly-queue/BASE/pr-NUMBER-ID, that
adds it to the branch of the one ahead. A squash there has lost the commits' authors,
so the pull request itself is judged, and the branch must hold just its merge.
"""

import re
from typing import NamedTuple

from gates.repo import fetching, merges, trees
from gates.repo.fetching import Remote
from gates.repo.git import Repo
from gates.system.errors import Undecided

_REFS = "refs/queue/"
_NAME = re.compile(r"pr-(\d+)-[0-9a-f]+")


class QueueEntry(NamedTuple):
    number: int
    base: str  # the entry ahead, or the base branch
    result: str


def fetch_entries(remote: Remote, branch: str, head: str) -> list[QueueEntry]:
    """The entries up to `head`, first in the queue first.

    Those ahead are judged again, since a queue may be set to merge a whole group
    when only its last entry passes.
    """
    base = f"refs/remotes/origin/{branch}"
    # In one fetch, so that an entry is either still queued or in the base.
    remote.fetch(
        f"+refs/heads/{branch}:{base}",
        f"+refs/heads/gh-readonly-queue/{branch}/*:{_REFS}*",
    )
    numbers = _numbers_by_commit(remote.repo)
    if head not in numbers:
        raise Undecided(
            "This merge group has left the queue, so there is nothing to judge."
        )
    entries = []
    for commit in fetching.first_parent_line(remote.repo, base, head):
        if commit in numbers:
            entries.append(QueueEntry(numbers[commit], base, commit))
            base = commit
    return entries


def check_result(repo: Repo, entry: QueueEntry, tip: str) -> None:
    """Raises unless the queue would land what was judged: the merge of `tip`."""
    base = trees.known_commit(repo, entry.base).id
    if merges.auto_merge(repo, base, tip).tree != trees.tree_of(repo, entry.result):
        raise Undecided(
            f"The queue would land something other than the merge of pull request "
            f"{entry.number}. Rebase it on its base, and queue it again."
        )


def _numbers_by_commit(repo: Repo) -> dict[str, int]:
    numbers = {}
    for name, commit in fetching.refs_under(repo, _REFS).items():
        match = _NAME.fullmatch(name)
        if match:
            numbers[commit] = int(match[1])
    return numbers
