"""All that reviewers have said of a change, and what comes next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.decision.evidence import records_in, without_answered
from gates.explain.causes import why_ignored
from gates.explain.faults import Fault, merge_findings
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.review import obstacles
from gates.review.earlier import Earlier, report_of
from gates.review.missing import Panel, panel_for, with_no_agent_left
from gates.review.moved_places import place_now
from gates.review.next_round import obstacle_to, subject_for_agents
from gates.review.proof import (
    command_to_keep_test,
    known_proof,
    run_open_checks,
    with_known_proofs,
)
from gates.review.repeats import each_once
from gates.review.report import Report
from gates.review.rounds import Answer, Rounds, version_of
from gates.review.same_change import rounds_for
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts, verdicts_on
from gates.system.text import plain
from gates.trust.record import UNCHECKED, Finding, Record, Usage

_ASKED = "asked, and has not answered yet"
_NO_REVIEW = "has not reviewed this version"
_EARLIER, _ONE_COMMIT = "an earlier version", "one commit"


class LastWord(NamedTuple):
    """One reviewer's."""

    reviewer: str
    approved: bool
    summary: str
    findings: tuple[Finding, ...]
    caveat: str = ""  # why it does not decide this change
    carried: bool = False
    usage: Usage = Usage()

    @property
    def objects(self) -> bool:
        return not self.approved and not self.caveat


class Overview(NamedTuple):
    words: list[LastWord]
    missing: dict[str, str]  # agents whose approval is needed, and what became of each
    next_step: str
    tests_to_keep: dict[Finding, str]  # the command that adds its failing test
    run_checks: str = ""  # the command that runs the checks that have not run yet

    @property
    def objects(self) -> bool:
        """Whether a request for changes stands against this version."""
        return any(word.objects for word in self.words)


def faults_in(words: Sequence[LastWord]) -> list[Fault]:
    return merge_findings(
        (word.reviewer, finding) for word in words for finding in word.findings
    )


def _answered(verdicts: Verdicts) -> set[str]:
    """The paths of the requests that their own reviewer has followed by an approval."""
    approvals = [review for review in verdicts.reviews if review.record.approved]
    answered = {review.id: review for review in verdicts.reviews}
    for review in without_answered(verdicts.reviews, approvals):
        del answered[review.id]
    ended = [ended for verdict in verdicts.all for ended in verdict.ended]
    by_its_own = [one.request for one in ended if one.request.who == one.approval.who]
    return {review.record.path for review in [*answered.values(), *by_its_own]}


def _last_records(
    repo: Repo, subject: Subject, verdicts: Verdicts, tree: str
) -> list[Record]:
    """Each reviewer's last on the change, and for a branch on each of its commits.

    With them, each request that still waits for its reviewer. Oldest first.
    """
    found = {review.record.path: review.record for review in verdicts.requests}
    waiting = {path for path, record in found.items() if record.findings}
    for record in filter(None, records_in(repo, subject.change).values()):
        found[record.path] = record
    for path in _answered(verdicts) & found.keys():
        if found[path].tree != tree:
            del found[path]
    place = {review.record.path: n for n, review in enumerate(verdicts.reviews)}
    records = list(found.values())
    records.sort(key=lambda record: (record.tree == tree, place.get(record.path, -1)))
    last = {}
    for record in records:
        is_of_one_commit = subject.branch is not None and not record.branch
        commit = record.base_tree if is_of_one_commit else None
        last[record.reviewer.name, record.reviewer.kind, commit] = record.path
    shown = waiting.union(last.values())
    return [record for record in records if record.path in shown]


def _set_aside(request: Record) -> str:
    return "overruled" if request.reviewer.kind == "agent" else "dismissed"


def _caveat(record: Record, subject: Subject, verdicts: Verdicts, tree: str) -> str:
    last = verdicts.all[-1]
    ignored = next((file for file in last.ignored if file.path == record.path), None)
    # A record can take the path of an older one that does not count.
    if ignored and all(review.record != record for review in last.reviews):
        return f"does not count: {why_ignored(ignored).cause}"
    stands = any(review.record.path == record.path for review in verdicts.requests)
    if stands and record.tree == tree:
        return ""
    ended = [one.request.record for verdict in verdicts.all for one in verdict.ended]
    if record in ended and not stands:
        return _set_aside(record)
    if subject.branch is not None and not record.branch:
        return _ONE_COMMIT
    if record.tree != tree:
        return _EARLIER
    return "" if record.approved else _set_aside(record)


def _recorded(repo: Repo, subject: Subject, verdicts: Verdicts) -> Iterator[LastWord]:
    tree = version_of(repo, subject.change).tree
    for record in _last_records(repo, subject, verdicts, tree):
        word = _word(repo, record.reviewer.name, record.tree, report_of(record))
        yield word._replace(
            approved=record.approved,
            caveat=_caveat(record, subject, verdicts, tree),
            carried=record.carried_from is not None,
            usage=record.usage,
        )


def _word(repo: Repo, reviewer: str, tree: str, report: Report) -> LastWord:
    findings = with_known_proofs(repo, tree, report.findings)
    return LastWord(reviewer, report.approved, report.summary, findings)


def _is_about_other_files(repo: Repo, rejection: Answer, tree: str) -> bool:
    """A branch that is stacked on this one shares its rounds, but not all its files."""
    paths = [
        place_now(repo, rejection.after, tree, finding.path, finding.line)[0]
        for finding in rejection.report.findings
        if finding.is_open
    ]
    return bool(paths) and not any(repo.read(f"{tree}:{path}", 0) for path in paths)


def _with_unrecorded_rejection(
    repo: Repo, subject: Subject, words: list[LastWord], last: Answer
) -> list[LastWord]:
    """A rejection sticks, even when its record was unstaged or could not be signed."""
    name = last.reviewer
    if any(word.reviewer == name and word.objects for word in words):
        return words
    rejection = _word(repo, name, last.version.tree, last.report)
    rejection = rejection._replace(approved=False)
    if last.version.tree != version_of(repo, subject.change).tree:
        if _is_about_other_files(repo, last, subject.change.after):
            return words
        rejection = rejection._replace(caveat=_EARLIER)
    kept = [w for w in words if w.reviewer != name or w.caveat == _ONE_COMMIT]
    return [*kept, rejection]


def _each_finding_once(words: Sequence[LastWord]) -> list[LastWord]:
    """In its reviewer's last word on it. A word that is repeated whole is left out."""
    kept = each_once([(word.reviewer, word.findings) for word in words])
    return [
        word._replace(findings=findings)
        for word, findings in zip(words, kept, strict=True)
        if findings or word.objects or not word.findings
    ]


def _last_words(
    repo: Repo, subject: Subject, rounds: Rounds, panel: Panel
) -> list[LastWord]:
    earlier = Earlier(repo, subject, rounds, panel.verdicts)
    recorded = {record.path for record in earlier.records}
    words = list(_recorded(repo, subject, panel.verdicts))
    for name in panel.missing:
        given, last = rounds.last_answer_by(name), earlier.last_answer(name)
        if not (given and last) or given.report.approved:
            continue
        if last.record_path not in recorded:
            words = _with_unrecorded_rejection(repo, subject, words, last)
    order = {name: number for number, name in enumerate(panel.agents)}
    words.sort(key=lambda word: order.get(word.reviewer, len(order)))
    return _each_finding_once(words)


def _fate(repo: Repo, rounds: Rounds, name: str) -> str:
    asked = obstacles.asked_since_answering(repo, rounds, name)
    if not asked:
        return _NO_REVIEW
    return asked[-1].problem or _ASKED


def _is_unfixed(repo: Repo, subject: Subject, verdicts: Verdicts) -> bool:
    """Whether an agent rejected these very edits or files, on another base."""
    edits = (subject.change.files, subject.whole.files)
    tree = version_of(repo, subject.change).tree
    rejections = [one.record for one in verdicts.requests if not one.person]
    return any(record.files in edits or record.tree == tree for record in rejections)


def _how_to_ask(
    rounds: Rounds, fates: dict[str, str], is_unfixed: bool, reader: Reader
) -> str:
    lead = "To ask those that are missing:"
    if _ASKED in fates.values():
        lead = f"Wait for those that are running. {lead}"
    elif is_unfixed:
        lead = "Fix the findings, unless a new base has fixed them. Then run:"
    return f"{lead}\n    {rounds.command(reader.review_command)}"


def _open_findings(words: Sequence[LastWord]) -> list[Finding]:
    current = [word for word in words if not word.caveat]
    return [finding for word in current for finding in word.findings if finding.is_open]


def _has_checks_to_run(repo: Repo, subject: Subject, findings: list[Finding]) -> bool:
    tree = version_of(repo, subject.change).tree
    waiting = [each for each in findings if each.check and each.proof == UNCHECKED]
    if not subject.trust.policy.probe_command:
        return False
    return any(known_proof(repo, tree, finding) is None for finding in waiting)


def check_findings(repo: Repo, subject: Subject) -> list[str]:
    """Runs the checks of the open findings on this version. A line for each."""
    if not subject.trust.policy.probe_command:
        return []
    tree, rounds = version_of(repo, subject.change).tree, rounds_for(repo, subject)
    # A check is code, so it is taken only from a record whose signature is good.
    records = [review.record for review in verdicts_on(repo, subject).reviews]
    reports = [report_of(record) for record in records if record.tree == tree]
    reports += [each.report for each in rounds.answers if each.version.tree == tree]
    findings = [finding for report in reports for finding in report.findings]
    run_open_checks(repo, subject, findings)
    lines = {}
    for finding in findings:
        if proof := known_proof(repo, tree, finding):
            where = f"{finding.id} at {finding.place}"
            lines[finding.id] = plain(f"{where}: {proof.status}. {proof.reason}")
    return list(lines.values())


def gather(repo: Repo, resolved: Subject, reader: Reader) -> Overview:
    verdicts = verdicts_on(repo, resolved)
    subject = subject_for_agents(repo, resolved, verdicts, for_task=False)
    rounds = rounds_for(repo, subject)
    panel = panel_for(repo, subject, verdicts, rounds.task)
    words = _last_words(repo, subject, rounds, panel)

    fates = {name: _fate(repo, rounds, name) for name in panel.missing}
    was_asked = any(fate != _NO_REVIEW for fate in fates.values())
    if panel.is_optional and not (was_asked or any(word.objects for word in words)):
        fates = {}
    if fates:
        stop = obstacle_to(repo, subject, rounds, panel, reader)
        is_unfixed = _is_unfixed(repo, subject, panel.verdicts)
        next_step = stop or _how_to_ask(rounds, fates, is_unfixed, reader)
    else:
        next_step = with_no_agent_left(repo, subject, panel, reader)

    findings = _open_findings(words)
    tests_to_keep = {}
    for finding in findings:
        if command := command_to_keep_test(repo, finding):
            tests_to_keep[finding] = command
    overview = Overview(words, fates, next_step, tests_to_keep)
    if _has_checks_to_run(repo, subject, findings):
        return overview._replace(run_checks=rounds.command("probe"))
    return overview
