"""A person's review while it goes on: their notes, their progress and their report."""

from collections.abc import Iterator

from gates.pii.masking import mask_prose
from gates.repo.git import Repo
from gates.repo.trees import REVIEWS, tree_without
from gates.review.moved_places import line_now, place_now
from gates.review.report import FINDINGS_LIMIT, BadReport, Report, locate
from gates.screen import drafts
from gates.screen.assignment import Assignment, Remark
from gates.screen.drafts import Draft, DraftFinding
from gates.screen.files import Comparison, File
from gates.screen.rows import Note, Source
from gates.system.text import count
from gates.trust.record import Finding

_ANSWERS = {None: "is it fixed?", True: "you say: fixed", False: "you say: still open"}


class Visit:
    def __init__(self, repo: Repo, assignment: Assignment) -> None:
        self.repo = repo
        self.assignment = assignment
        self.notice = ""  # for the person, as the screen opens
        self._draft_file = drafts.draft_file(repo, assignment)
        self.draft = self._resumed_draft()
        self.earlier = [finding for finding in assignment.earlier if finding.is_open]
        self._remarks = [self._remark_now(remark) for remark in assignment.remarks]
        self._comparisons: dict[str, Comparison] = {}
        self.shows_whole = assignment.last_answered is None
        self._new_to_them: set[str] | None = None
        if not self.shows_whole:
            self._new_to_them = {file.path for file in self.comparison.changed}
            if not self._new_to_them:
                self.shows_whole = True
                self.notice = "Nothing has changed since your last review."

    def _remark_now(self, remark: Remark) -> Remark:
        tree = self.assignment.change.after
        line = line_now(self.repo, remark.blob, tree, remark.path, remark.line)
        return remark._replace(line=line)

    def _finding_now(self, old_tree: str, finding: DraftFinding) -> DraftFinding:
        trees = (old_tree, self.assignment.change.after)
        path, line = place_now(self.repo, *trees, finding.path, finding.line)
        return finding._replace(path=path, line=line)

    def _resumed_draft(self) -> Draft:
        try:
            draft = drafts.load(self._draft_file)
        except drafts.UnreadableDraft as error:
            self.notice = f"Your draft could not be read, and was moved to {error}"
            draft = Draft()
        tree = self.assignment.change.after
        if draft.findings or draft.summary:
            self.notice = (
                f"Your draft is back, with {count(len(draft.findings), 'finding')}."
            )
        if draft.tree and self._differs_from(draft.tree):
            draft.findings = [
                self._finding_now(draft.tree, one) for one in draft.findings
            ]
            draft.fixed, draft.last_path = {}, ""
            if self.notice:
                self.notice += " The change was edited since."
        draft.tree = tree
        return draft

    def _differs_from(self, tree: str) -> bool:
        """In more than its records."""
        if not self.repo.read(tree, limit=0):
            return True
        return tree_without(self.repo, tree, REVIEWS) != self.assignment.tree

    def save(self) -> None:
        drafts.save(self._draft_file, self.draft)

    @property
    def comparison(self) -> Comparison:
        """The whole change, or what is new to this person."""
        change, answered = self.assignment.change, self.assignment.last_answered
        old = answered if answered and not self.shows_whole else change.before
        if old not in self._comparisons:
            noted = {note.path for note in self.notes()}
            self._comparisons[old] = Comparison(
                self.repo, old, change.after, change.before, noted
            )
        return self._comparisons[old]

    def notes(self) -> Iterator[Note]:
        """The person's earlier findings, then those of others, then their new ones."""
        for number, finding in enumerate(self.earlier):
            answer = _ANSWERS[self.draft.fixed.get(finding.id)]
            yield Note(
                Source.EARLIER,
                number,
                finding.path,
                finding.line,
                finding.severity,
                f"from your last review \u00b7 {answer}",
                finding.message,
            )
        for number, remark in enumerate(self._remarks):
            yield Note(
                Source.OTHERS,
                number,
                remark.path,
                remark.line,
                remark.label,
                ", ".join(remark.by),
                remark.text,
                remark.detail,
            )
        for number, (path, line, severity, message) in enumerate(self.draft.findings):
            yield Note(Source.DRAFT, number, path, line, severity, "you", message)

    def unanswered(self) -> list[Note]:
        return [
            note
            for note in self.notes()
            if note.source is Source.EARLIER
            and self.earlier[note.number].id not in self.draft.fixed
        ]

    def answer(self, note: Note, fixed: bool) -> None:
        self.draft.fixed[self.earlier[note.number].id] = fixed
        self.save()

    def put_finding(self, number: int, finding: DraftFinding | None) -> None:
        """Replaces or removes one. The number after the last adds one."""
        self.draft.findings[number : number + 1] = [finding] if finding else []
        self.save()

    @property
    def can_add_finding(self) -> bool:
        return len(self.draft.findings) < FINDINGS_LIMIT

    def is_read(self, file: File) -> bool:
        """On a second visit, so is a file that has not changed since the first."""
        if self._new_to_them is not None and file.path not in self._new_to_them:
            return True
        return self.draft.read.get(file.path) == file.version

    def mark_read(self, file: File, read: bool) -> None:
        if read:
            self.draft.read[file.path] = file.version
        else:
            self.draft.read.pop(file.path, None)
        self.save()

    def unread(self) -> list[File]:
        return [file for file in self.comparison.changed if not self.is_read(file)]

    def _finding(self, number: int, draft: DraftFinding) -> Finding:
        """Raises BadReport if its file is gone."""
        finding = Finding(
            id=self.assignment.finding_id(number),
            severity=draft.severity,
            category="",
            path=draft.path,
            line=draft.line,
            message=mask_prose(draft.message.strip()),
        )
        try:
            return locate(self.repo, self.assignment.change, finding)
        except BadReport:  # It is on a removed line, past the end of what is left.
            return locate(self.repo, self.assignment.change, finding._replace(line=0))

    def findings(self) -> tuple[Finding, ...]:
        """As they will be signed, the earlier ones first."""
        found = []
        for finding in self.assignment.earlier:
            is_fixed = self.draft.fixed.get(finding.id)
            found.append(finding._replace(status="resolved") if is_fixed else finding)
        for number, draft in enumerate(self.draft.findings, 1):
            found.append(self._finding(number, draft))
        return tuple(found)

    def report(self, approved: bool) -> Report:
        """A request for changes with no summary takes its first blocking finding's."""
        findings = self.findings()
        summary = mask_prose(self.draft.summary.strip())
        if not approved and not summary:
            summary = next((one.message for one in findings if one.blocks), "")
        return Report("no-brief", "pass" if approved else "fail", summary, findings)
