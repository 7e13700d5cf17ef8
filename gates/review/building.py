"""Building a packet: gathering its material, and writing each reviewer's prompt."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from gates.change.change import NOT_REVIEWS, in_reviews
from gates.probe.result import ProbeResult
from gates.probe.wording import describe
from gates.repo import own_commits
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.repo.trees import read_commit, tree_of
from gates.repo.worktree_files import untracked_paths
from gates.review import prompt, state
from gates.review.brief import Brief
from gates.review.diffs import FileDiff, file_diffs
from gates.review.earlier import Earlier
from gates.review.fences import Fences
from gates.review.masking import Masker
from gates.review.packet import ForReviewer, Packet, Pinned
from gates.review.prompt import Material, Reminder, write_prompt
from gates.review.proof import known_proof
from gates.review.rounds import Rounds, version_of
from gates.review.spec import ReviewerSpec
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts
from gates.trust.record import Reviewer

_MOST_MESSAGES = 100


class Built(NamedTuple):
    subject: Subject
    probe: ProbeResult
    packet: Packet
    files: dict[str, str]  # those that its prompts point to, by name in the work folder


def commit_messages(repo: Repo, subject: Subject) -> list[str]:
    """Of the commits that the change takes in. A staged one has none yet."""
    if read_commit(repo, "HEAD") is None:
        return []
    base = subject.change.base_commit
    return own_commits.messages(repo, base, _MOST_MESSAGES, NOT_REVIEWS)


def _opening(repo: Repo, subject: Subject) -> str:
    change = subject.change
    if subject.branch is not None:
        return prompt.WHOLE_BRANCH if subject.reads_whole else prompt.BRANCH
    if change.before == tree_of(repo, change.base_commit):
        return prompt.COMMIT
    return prompt.MERGE


def _masked_diffs(
    repo: Repo, subject: Subject, masker: Masker, since: str
) -> list[FileDiff]:
    after = subject.change.after
    diffs = file_diffs(repo, since, after, subject.whole.before)
    return masker.diffs(since, after, diffs)


def _material(
    repo: Repo,
    subject: Subject,
    masker: Masker,
    brief: Brief,
    probe: ProbeResult,
    edited: list[str],
) -> Material:
    change = subject.change
    # A subagent could take these for part of the change: a test that was never staged.
    on_disk = sorted({*edited, *untracked_paths(repo)})
    return Material(
        opening=_opening(repo, subject),
        whole=_masked_diffs(repo, subject, masker, change.before),
        brief=brief,
        messages=commit_messages(repo, subject),
        probe=describe(probe, functools.partial(masker.source_line, change.after)),
        left_out=[path for path in on_disk if not in_reviews(path)],
        runs_checks=bool(subject.trust.policy.probe_command),
    )


class _Reminders:
    def __init__(
        self,
        repo: Repo,
        subject: Subject,
        masker: Masker,
        earlier: Earlier,
        brief: Brief,
    ) -> None:
        self._repo = repo
        self._subject = subject
        self._masker = masker
        self._earlier = earlier
        self._brief = brief
        self._unread: dict[str, list[FileDiff]] = {subject.change.before: []}

    def for_agent(self, name: str) -> Reminder:
        repo, subject, reviewer = self._repo, self._subject, Reviewer(name, "agent")
        read = self._earlier.tree_read_by(reviewer, self._brief.digest)
        if read not in self._unread:
            self._unread[read] = _masked_diffs(repo, subject, self._masker, read)
        last = self._earlier.last_round(reviewer)
        tree = version_of(repo, subject.change).tree
        proofs = {}
        for finding in last.report.findings if last else ():
            if proof := known_proof(repo, tree, finding):
                proofs[finding.id] = proof
        return Reminder(last, proofs, self._unread[read])


def build_packet(
    repo: Repo,
    subject: Subject,
    rounds: Rounds,
    verdicts: Verdicts,
    specs: Mapping[str, ReviewerSpec],
    brief: Brief,
    probe: ProbeResult,
    run: str,
) -> Built:
    edited = unstaged_paths(repo, subject.change.after)
    masker = Masker(repo, subject.trust.policy)
    material = _material(repo, subject, masker, brief, probe, edited)
    earlier = Earlier(repo, subject, rounds, verdicts)
    reminders = _Reminders(repo, subject, masker, earlier, brief)
    fences = Fences()
    reviewers = {}
    for name, spec in specs.items():
        reminder = reminders.for_agent(name)
        reviewers[name] = ForReviewer(
            spec=spec,
            prompt=write_prompt(fences, material, reminder),
            answers_before=len(rounds.answers_by(name)),
            earlier=reminder.last.report.findings if reminder.last else (),
        )
    head = read_commit(repo, "HEAD")
    paths = {file.path for file in subject.change.files}
    packet = Packet(
        id=fences.tag,
        rounds=rounds.id,
        run=run,
        pinned=Pinned(
            subject.change._replace(records=()),
            subject.base,
            subject.amend,
            subject.branch,
        ),
        version=version_of(repo, subject.change),
        head=head.id if head else None,
        reviewers=reviewers,
        file_digests={name: state.digest(text) for name, text in fences.files.items()},
        edited=tuple(sorted(paths.intersection(edited))),
        timeout=subject.trust.policy.review_timeout,
        commands=rounds.latest.commands,
        brief=brief.digest,
        task=brief.task,
        probe=probe.to_json(),
        answers=verdicts.request_ids,
    )
    return Built(subject, probe, packet, fences.files)
