"""What a reviewer has already read of a change, and said of it.

This clone's rounds know, and so do the records, which reach every clone.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import dropwhile
from typing import NamedTuple

from gates.decision.evidence import without_answered
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.trees import FileChange
from gates.review.already_read import tree_already_read
from gates.review.finding_ids import new_ids
from gates.review.moved_places import line_now, place_now
from gates.review.repeats import as_settled_by
from gates.review.report import Report, numbers_of
from gates.review.rounds import Answer, Rounds, version_of
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts
from gates.trust.record import Finding, Record, Reviewer


class LastRound(NamedTuple):
    """What one reviewer last said of the change."""

    report: Report
    brief: str | None  # the digest of the one that it was given


def report_of(record: Record) -> Report:
    return Report(record.spec, record.quality, record.summary, record.findings)


class Earlier:
    def __init__(
        self, repo: Repo, subject: Subject, rounds: Rounds, verdicts: Verdicts
    ) -> None:
        self._repo = repo
        self._subject = subject
        self._rounds = rounds
        self.records = [review.record for review in verdicts.reviews]
        # A later edit makes a request stand again, but its findings stay resolved.
        approvals = [review for review in verdicts.reviews if review.record.approved]
        unanswered = without_answered(verdicts.requests, approvals)
        self.requests = [review.record for review in unanswered]

    def _settled(self, report: Report, paths: Collection[str]) -> Report:
        """By the change's records, from the first of `paths` on.

        Rounds follow a change to every branch. A fix does not, and nor does the record
        that says what it resolved.
        """
        since = list(dropwhile(lambda record: record.path not in paths, self.records))
        own = [record for record in since if record.reviewer.is_same(since[0].reviewer)]
        return report._replace(findings=as_settled_by(own, report.findings))

    def last_answer(self, name: str) -> Answer | None:
        """In this clone, with each finding's status in this version of the change."""
        answers = self._rounds.answers_by(name)
        if not answers:
            return None
        paths = {answer.record_path for answer in answers}
        return answers[-1]._replace(report=self._settled(answers[-1].report, paths))

    def _joined(self, name: str, reports: Iterable[Report]) -> tuple[Finding, ...]:
        """Oldest first. Two clones can each have given out the same id."""
        latest: dict[tuple[str, str], Finding] = {}
        for report in reports:
            for finding in report.findings:
                latest[finding.path, finding.message] = finding
        spare_ids = new_ids(name, self._subject.trust, latest.values())
        joined: dict[str, Finding] = {}
        for finding in latest.values():
            if numbers_of(finding.id) in joined:
                finding = finding._replace(id=spare_ids.nth(len(joined)))
            joined[numbers_of(finding.id)] = finding
        return tuple(joined.values())

    def _said_in_answer(self, answer: Answer) -> LastRound:
        versions = (answer.after, self._subject.change.after)
        findings = []
        for finding in answer.report.findings:
            path, line = place_now(self._repo, *versions, finding.path, finding.line)
            findings.append(finding._replace(path=path, line=line))
        return LastRound(answer.report._replace(findings=tuple(findings)), answer.brief)

    def _said_in_record(self, record: Record) -> LastRound:
        """A fresh clone lacks a record's tree, but may have its blobs."""
        blobs = {file.path: file.new.id for file in record.files}
        tree = self._subject.change.after
        findings = []
        for finding in record.findings:
            blob = blobs.get(finding.path)
            line = line_now(self._repo, blob, tree, finding.path, finding.line)
            findings.append(finding._replace(line=line))
        report = report_of(record)._replace(findings=tuple(findings))
        return LastRound(self._settled(report, [record.path]), record.brief)

    def last_round(self, reviewer: Reviewer) -> LastRound | None:
        """With the findings of each request that stands, at their present lines."""
        last = self.last_answer(reviewer.name)
        said = [self._said_in_answer(last)] if last else []
        known = {each.record_path for each in self._rounds.answers_by(reviewer.name)}
        for record in self.requests:
            if record.reviewer.is_same(reviewer) and record.path not in known:
                said.append(self._said_in_record(record))
        if len(said) < 2:
            return said[0] if said else None
        findings = self._joined(reviewer.name, [each.report for each in said])
        return said[-1]._replace(report=said[-1].report._replace(findings=findings))

    def findings_of(self, reviewer: Reviewer) -> tuple[Finding, ...]:
        last = self.last_round(reviewer)
        return last.report.findings if last else ()

    def _edits_in_records(
        self, reviewer: Reviewer, brief: str | None
    ) -> list[Sequence[FileChange]]:
        base_tree = version_of(self._repo, self._subject.change).base_tree
        edits: list[Sequence[FileChange]] = []
        for record in self.records:
            if record.conflicts:
                continue  # It showed a resolution, and not what the other side brought.
            read_it_whole = record.branch and record.base_tree == base_tree
            if self._subject.reads_whole and not read_it_whole:
                continue
            if record.reviewer.is_same(reviewer) and brief in (None, record.brief):
                edits.append(record.files)
        return edits

    def _edits_last_answered(
        self, reviewer: Reviewer, brief: str | None
    ) -> tuple[FileChange, ...]:
        last = self._rounds.last_answer_by(reviewer.name)
        if last is None or brief not in (None, last.brief):
            return ()
        if self._subject.reads_whole and last.before != self._subject.change.before:
            return ()
        if not (self._repo.read(last.before) and self._repo.read(last.after)):
            return ()  # git has collected them.
        return trees.diff(self._repo, last.before, last.after)

    def tree_read_by(self, reviewer: Reviewer, brief: str | None = None) -> str:
        """The base with the edits that they have read, under `brief` if it is given."""
        reviews = self._edits_in_records(reviewer, brief)
        reviews.append(self._edits_last_answered(reviewer, brief))
        return tree_already_read(self._repo, self._subject.change, reviews)
