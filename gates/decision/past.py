"""Commits taken one by one, each by the policy of its own time.

This describes history, for the log and the task ledger. It decides nothing.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.change.change import Change, between
from gates.change.commits import changes_of
from gates.decision.evidence import (
    Evidence,
    Review,
    added_by,
    open_records,
    sorted_out,
    verify_record,
)
from gates.decision.rules import ChangedFile, all_but_prose, by_name, changed_files
from gates.decision.submission import Submission
from gates.repo import history, remotes, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.system.errors import Undecided
from gates.system.events import timestamp
from gates.trust.lookup import FOLDER, Trust, trust_at

_MOST_WALKED = 250  # commits, to find where a rebased review starts


class PastCommit(NamedTuple):
    commit: Logged
    change: Change
    trust: Trust
    files: list[ChangedFile]
    evidence: Evidence


class Stretch(NamedTuple):
    """The commits that one review covers, where it is not just its own commit's."""

    start: str | None
    commits: frozenset[str]


class Past:
    """Give it commits oldest first: a blob that is rebuilt for one serves the next."""

    def __init__(self, repo: Repo, commits: Sequence[Logged]) -> None:
        self._repo = repo
        self._commits = {commit.id: commit for commit in commits}
        self._by_folder: dict[str, Trust] = {}
        self._trust_at = functools.cache(self._read_trust)
        self._rebuilt: dict[str, bytes] = {}
        self._shared = functools.cache(lambda: remotes.shared_branches(repo, None))
        self._changed_paths = functools.cache(self._read_changed_paths)

    def _read_trust(self, commit: str) -> Trust:
        """A policy that does not parse gated nothing."""
        folder = self._repo.read(f"{commit}:{FOLDER}")
        if folder is None:
            return Trust()
        if folder.id not in self._by_folder:
            try:
                self._by_folder[folder.id] = trust_at(self._repo, commit)
            except Undecided:
                self._by_folder[folder.id] = Trust()
        return self._by_folder[folder.id]

    def _was_adopted(self, commit: Logged) -> bool:
        return bool(commit.parents) and self._trust_at(commit.parents[0]).adopted

    def trust_for(self, commit: Logged) -> Trust:
        """The parent's, or else the commit's own."""
        holder = commit.parents[0] if self._was_adopted(commit) else commit.id
        return self._trust_at(holder)

    def read(self, commits: Sequence[Logged]) -> Iterator[PastCommit]:
        """Keys must be valid at each commit's own time."""
        repo, changes = self._repo, changes_of(self._repo, commits)
        added = [
            added_by(change, commit.id)
            for commit, change in zip(commits, changes, strict=True)
        ]
        opened = iter(open_records(repo, [file for files in added for file in files]))
        for commit, change, records in zip(commits, changes, added, strict=True):
            trust, then = self.trust_for(commit), timestamp(commit.time)
            verified = [
                verify_record(next(opened), trust.signers, then) for _ in records
            ]
            adopted = self._was_adopted(commit)
            files = changed_files(repo, change.files, trust.policy, adopted)
            yield PastCommit(commit, change, trust, files, sorted_out(verified))

    def submit(self, one: PastCommit) -> Submission:
        return Submission(
            self._repo,
            one.change,
            one.trust,
            one.files,
            one.evidence,
            base=one.change.base_commit,
            author=one.commit.author,
            shared=self._shared,
            rebuilt=self._rebuilt,
        )

    def stretch_of(self, review: Review, holder: PastCommit) -> Stretch | None:
        """Back from the commit that holds it, to an ancestor whose diff it matches."""
        repo, policy = self._repo, holder.trust.policy
        for start in self._likely_starts(review, holder):
            change = between(repo, start, holder.commit.tree)
            files = changed_files(repo, change.files, policy)
            evidence = Evidence((review,))
            wider = self.submit(
                PastCommit(holder.commit, change, holder.trust, files, evidence)
            )
            if wider.chain([review], wider.scope(all_but_prose())).used is not None:
                commits = history.ids(repo, holder.commit.id, start)
                return Stretch(start, frozenset(commits))
        return None

    def _likely_starts(
        self, review: Review, holder: PastCommit
    ) -> Iterator[str | None]:
        repo, record, policy = self._repo, review.record, holder.trust.policy
        named = record.base_commit and trees.read_commit(repo, record.base_commit)
        if named and history.is_ancestor(repo, named.id, holder.commit.id):
            yield named.id
        # After a rebase: each ancestor since which just the record's files changed.
        wanted = {f.path for f in record.files if not by_name(f, policy).is_prose}
        net: dict[str, trees.FileChange] = {}
        commit: Logged | None = holder.commit
        for _ in range(_MOST_WALKED):
            if commit is None:
                return
            for file in self._changed_paths(commit):
                if not by_name(file, policy).is_prose:
                    net[file.path] = file._replace(new=net.get(file.path, file).new)
            parent = commit.parents[0] if commit.parents else None
            if wanted == {path for path, file in net.items() if file.old != file.new}:
                yield parent
            commit = self._commits.get(parent or "")

    def _read_changed_paths(self, commit: Logged) -> Sequence[trees.FileChange]:
        parent = commit.parents[0] if commit.parents else None
        return between(self._repo, parent, commit.tree).files


def as_of(change: Change, reviews: Mapping[str, Review]) -> list[Review]:
    """Reviews of a stretch, as if each were of this one commit in it."""
    return [
        review._replace(
            record=review.record._replace(
                files=change.files, conflicts=change.conflicts
            )
        )
        for review in reviews.values()
    ]
