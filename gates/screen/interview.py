"""A person's review at a terminal: show the change, then ask."""

import os
import signal
import subprocess
import sys

from gates.change.change import NOT_REVIEWS, Change
from gates.decision.evidence import Review
from gates.explain import causes
from gates.repo.git import Repo
from gates.repo.trees import patch
from gates.review.recording import records_in
from gates.review.report import BadReport, Report, finding_from, locate
from gates.review.subject import Subject
from gates.system.errors import Refused
from gates.system.text import count, plain_lines
from gates.trust.record import Finding

FINDING_FORM = "SEVERITY:PATH:LINE:TEXT"
_COLOURS = {"diff ": "1", "@@": "36", "+": "32", "-": "31"}


def typed_finding(
    repo: Repo, change: Change, text: str, round_number: int, number: int
) -> Finding:
    """A path may hold colons, so it ends at the first `:NUMBER:`."""
    severity, *rest = text.split(":")
    at = next(
        (
            index
            for index, part in enumerate(rest[:-1])
            if index and part.strip().isdecimal()
        ),
        None,
    )
    if at is None:
        raise BadReport(
            f"Write a finding as {FINDING_FORM}, as in: important:src/app.py:12:Rounds the wrong way"
        )
    fields = {
        "severity": severity,
        "path": ":".join(rest[:at]),
        "line": rest[at].strip(),
        "message": ":".join(rest[at + 1 :]),
    }
    return locate(repo, change, finding_from(fields, round_number, number))


def _coloured(line: str) -> str:
    colour = next(
        (code for start, code in _COLOURS.items() if line.startswith(start)), None
    )
    return (
        f"\x1b[{colour}m{line}\x1b[m"
        if colour and not os.environ.get("NO_COLOR")
        else line
    )


def _page(repo: Repo, text: str) -> None:
    sys.stdout.flush()
    usual = signal.signal(
        signal.SIGINT, lambda *_: None
    )  # Ctrl-C is the pager's while it runs, as under git.
    try:
        pager, env = repo.text("var", "GIT_PAGER"), {"LESS": "FRX", **os.environ}
        if (
            subprocess.run(pager, shell=True, input=text.encode(), env=env).returncode
            > 0
        ):
            print(text)
    finally:
        signal.signal(signal.SIGINT, usual)


def _show(repo: Repo, subject: Subject, evidence: str) -> None:
    change = subject.change
    diff = patch(
        repo, change.before, change.after, "--stat", "-M", "--", NOT_REVIEWS
    ).decode(errors="backslashreplace")
    page = (
        "\n".join(map(_coloured, plain_lines(diff).split("\n")))
        if diff
        else "The branch leaves every file as it was.\n"
    )
    _page(repo, page)
    for record in records_in(repo, change).values():
        if record and not record.approved:
            print(
                "\n".join(
                    causes.problem_lines(
                        causes.rejections([Review(record, None, "")]), ""
                    )
                )
            )
    print(evidence, end="\n" if evidence else "")


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        raise Refused("Nothing was signed.") from None


def _findings(repo: Repo, change: Change, round_number: int) -> tuple[Finding, ...]:
    found: list[Finding] = []
    while text := _ask(f"A finding, as {FINDING_FORM} (Enter to finish): "):
        try:
            found.append(
                typed_finding(repo, change, text, round_number, len(found) + 1)
            )
        except BadReport as error:
            print(error)
    return tuple(found)


def interview(
    repo: Repo, subject: Subject, tree: str, evidence: str, round_number: int
) -> Report:
    _show(repo, subject, evidence)
    question = f"{count(len(subject.change.files), 'file')}, tree {tree[:12]}. [a]pprove, [r]equest changes or [q]uit? "
    while (answer := _ask(question).lower()) not in (
        "a",
        "approve",
        "y",
        "yes",
        "r",
        "request changes",
    ):
        if answer in ("q", "quit", "n", "no"):
            raise Refused("Nothing was signed.")
    if not answer.startswith("r"):
        return Report(
            "no-brief",
            "pass",
            _ask("Summary (optional, but your reason if you overrule an agent): "),
        )
    while not (summary := _ask("What should change? ")):
        pass
    return Report(
        "no-brief", "fail", summary, _findings(repo, subject.change, round_number)
    )
