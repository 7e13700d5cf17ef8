"""A review without the screen: the change in a pager, then a few questions."""

import os

from gates.change.change import Change
from gates.repo.git import Repo
from gates.repo.pager import pager_command
from gates.review.diffs import file_diffs
from gates.review.report import BadReport, Report
from gates.screen.assignment import SURVIVED, Assignment, Remark
from gates.screen.rows import place_in_words
from gates.screen.typed_finding import FINDING_FORM, typed_finding
from gates.screen.visible import shown
from gates.system.errors import Refused
from gates.system.terminal import page
from gates.system.text import count, plain
from gates.trust.record import Finding

_COLOURS = {"diff ": "1", "@@": "36", "+": "32", "-": "31"}
_APPROVE = ("a", "approve", "y", "yes")
_REQUEST_CHANGES = ("r", "request changes")
_QUIT = ("q", "quit", "n", "no")


def _coloured(line: str) -> str:
    if not os.environ.get("NO_COLOR"):
        for start, code in _COLOURS.items():
            if line.startswith(start):
                return f"\x1b[{code}m{line}\x1b[m"
    return line


def _page_diff(repo: Repo, change: Change, old: str, if_empty: str) -> None:
    diffs = file_diffs(repo, old, change.after, change.before)
    lines = []
    for diff in diffs:
        lines.append(f" {diff.path} ({diff.label})" if diff.label else f" {diff.path}")
    lines.append("" if diffs else if_empty)
    for diff in diffs:
        lines += diff.text.removesuffix("\n").split("\n")
    text = "".join(_coloured(shown(line)) + "\n" for line in lines)
    page(pager_command(repo), text)


def _page_whole(repo: Repo, change: Change) -> None:
    _page_diff(repo, change, change.before, "The branch leaves every file as it was.")


def _remark_line(remark: Remark) -> str:
    place = place_in_words(remark.path, remark.line)
    return f"  {remark.label} {place}: {remark.text} ({', '.join(remark.by)})"


def _show(repo: Repo, assignment: Assignment) -> None:
    if assignment.last_answered:
        _page_diff(repo, assignment.change, assignment.last_answered, "Nothing.")
        print("That is what changed since your last review. Answer w to see the whole.")
    else:
        _page_whole(repo, assignment.change)
    for objection in assignment.objections:
        print(plain(objection))
    for remark in assignment.remarks:
        if remark.label != SURVIVED:  # Those are in the evidence.
            print(plain(_remark_line(remark)))
    if assignment.evidence:
        print(assignment.evidence)


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        raise Refused("Nothing was signed.") from None


def _ask_if_approved(repo: Repo, assignment: Assignment, is_blocked: bool) -> bool:
    files = count(len(assignment.change.files), "file")
    question = (
        f"{files}, tree {assignment.tree[:12]}. "
        "[a]pprove, [r]equest changes or [q]uit? "
    )
    while True:
        answer = _ask(question).lower()
        if answer in _QUIT:
            raise Refused("Nothing was signed.")
        if answer in ("w", "whole"):
            _page_whole(repo, assignment.change)
        if answer in _APPROVE and is_blocked:
            print("An approval can carry only minor findings, and yours is still open.")
        elif answer in _APPROVE + _REQUEST_CHANGES:
            return answer in _APPROVE


def _ask_for_findings(repo: Repo, assignment: Assignment) -> list[Finding]:
    found: list[Finding] = []
    while text := _ask(f"A finding, as {FINDING_FORM} (Enter to finish): "):
        finding_id = assignment.finding_id(len(found) + 1)
        try:
            found.append(typed_finding(repo, assignment.change, text, finding_id))
        except BadReport as error:
            print(error)
    return found


def _ask_if_fixed(finding: Finding) -> Finding:
    said = f"{finding.severity} {finding.place}: {finding.message}"
    print(plain(f"From your last review: {said}"))
    while True:
        answer = _ask("[y] fixed, or [o] still open? ").lower()
        if answer in ("y", "yes", "fixed"):
            return finding._replace(status="resolved")
        if answer in ("o", "open", "n", "no"):
            return finding


def ask_questions(repo: Repo, assignment: Assignment) -> Report:
    _show(repo, assignment)
    earlier = [_ask_if_fixed(one) if one.is_open else one for one in assignment.earlier]
    if _ask_if_approved(repo, assignment, any(one.blocks for one in earlier)):
        summary = _ask("Summary (optional, but your reason if you overrule an agent): ")
        return Report("no-brief", "pass", summary, tuple(earlier))
    summary = ""
    while not summary:
        summary = _ask("What should change? ")
    findings = (*earlier, *_ask_for_findings(repo, assignment))
    return Report("no-brief", "fail", summary, findings)
