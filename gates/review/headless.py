"""One reviewer's whole review outside a session: asking, proving, and recording."""

import contextlib
import os
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.review import dispatches
from gates.review.answers import read_answer, record_for_packet, subject_of
from gates.review.asking import Ask, NoReply, Question
from gates.review.building import Built
from gates.review.fences import fenced
from gates.review.packet import Packet
from gates.review.proof import known_proof, run_open_checks
from gates.review.report import BadReport, Report
from gates.review.report_format import SCHEMA
from gates.review.scripts import with_trusted_scripts
from gates.review.spec import ReviewerSpec
from gates.review.workfolder import write_work_file
from gates.system.errors import Undecided
from gates.system.text import plain
from gates.trust.record import Finding, Record, Reviewer, Usage

_COMPLAINT_SHOWN = 500
_ANSWER_QUOTED = 50_000
_THINK_AGAIN = """\
Look at each again. Where the finding was mistaken, drop it. Where it is true, mend \
its check, or keep it without one. Then send the whole report again.
"""


class Runner(NamedTuple):
    """How to ask one reviewer."""

    spec: ReviewerSpec
    ask: Ask
    checkout: str  # its own, since a command or a client may write there


def set_up_runners(
    repo: Repo,
    built: Built,
    asks: Mapping[str, Ask],
    stack: contextlib.ExitStack,
) -> dict[str, Runner]:
    """Their checkouts last as long as `stack`."""
    subject, runners = built.subject, {}
    for name, given in built.packet.reviewers.items():
        spec = with_trusted_scripts(repo, subject, given.spec, stack)
        checkout = stack.enter_context(scratch_checkout(repo, subject.change.after))
        for file, text in built.files.items():
            write_work_file(checkout, file, text.encode())
        runners[name] = Runner(spec, asks[name], checkout)
    return runners


class _Review:
    def __init__(
        self,
        repo: Repo,
        packet: Packet,
        runner: Runner,
        timeout: float,
        show: Callable[[str], None],
    ) -> None:
        self._repo = repo
        self._subject = subject_of(repo, packet)
        self._packet = packet
        self._runner = runner
        self._name = runner.spec.name
        self._seconds_left = timeout
        self._show = show
        self._last_text = ""
        self._model: str | None = None
        self._usage = Usage()

    def _ask(self, follow_up: str = "") -> Report:
        """Raises NoReply or BadReport."""
        prompt = self._packet.reviewers[self._name].prompt
        if follow_up:
            quoted = fenced(self._packet.id, "answer", self._last_text[:_ANSWER_QUOTED])
            prompt += f"\n## Your last answer\n\n{quoted}\n{follow_up}\n"
        spec, ask, checkout = self._runner
        start = time.monotonic()
        deadline = start + self._seconds_left
        reply = ask(Question(spec, prompt, checkout, deadline, SCHEMA))
        seconds = time.monotonic() - start
        self._seconds_left -= seconds
        usage = reply.usage._replace(milliseconds=round(seconds * 1000))
        self._usage = self._usage.plus(usage)
        self._last_text, self._model = reply.text, reply.model
        return read_answer(
            self._repo, self._subject, self._packet, self._name, reply.text
        )

    def _note_no_report(self, error: BadReport) -> None:
        dispatch = self._packet.new_dispatch(self._repo.top, self._name)
        dispatch.started = True
        why = plain(str(error))[:_COMPLAINT_SHOWN].rstrip(".")
        dispatch.finish(dispatches.VOID, f"its report was malformed twice. {why}")
        with dispatches.Editing(self._repo.common_dir) as known:
            known[os.urandom(8).hex()] = dispatch

    def _first_report(self) -> Report:
        try:
            return self._ask()
        except BadReport as error:
            complaint = error.for_reviewer
        self._show("mending its report")
        try:
            return self._ask(complaint)
        except BadReport as error:
            self._note_no_report(error)
            raise Undecided(f"Its report was malformed twice. {error}") from error

    def _new_findings_with_checks(self, report: Report) -> list[Finding]:
        earlier = len(self._packet.reviewers[self._name].earlier)
        return [finding for finding in report.findings[earlier:] if finding.check]

    def _run_checks(self, report: Report) -> None:
        findings = self._new_findings_with_checks(report)
        if findings and self._subject.trust.policy.probe_command:
            self._show("its checks are running")
            run_open_checks(self._repo, self._subject, findings)

    def _failed_checks(self, report: Report) -> str:
        """Empty unless the check of a blocking finding missed."""
        results = []
        for finding in self._new_findings_with_checks(report):
            proof = known_proof(self._repo, self._packet.version.tree, finding)
            if finding.blocks and proof and proof.is_a_miss:
                text = f"{finding.place}: {finding.message}\n{proof.output}"
                results.append(
                    f"gates ran the check for this finding. {proof.reason}\n"
                    + fenced(self._packet.id, "result", text)
                )
        return "\n".join(results)

    def _record(self, report: Report) -> Record:
        reviewer = Reviewer(self._name, "agent", self._model, "spawned")
        return record_for_packet(
            self._repo, self._subject, self._packet, reviewer, report, self._usage
        )

    def run(self) -> Record:
        report = self._first_report()
        try:
            self._run_checks(report)
            if failed := self._failed_checks(report):
                self._show("looking again at a finding that did not reproduce")
                with contextlib.suppress(NoReply, BadReport):  # The first one stands.
                    report = self._ask(f"{failed}\n{_THINK_AGAIN}")
                    self._run_checks(report)
        finally:  # Ctrl-C is no way to be rid of a rejection.
            record = self._record(report)
        return record


def review(
    top: str,
    packet: Packet,
    runner: Runner,
    timeout: float,
    show: Callable[[str], None],
) -> Record:
    """Safe in a thread. `show` is told what is going on.

    Raises Undecided if the reviewer could not run, or gave no report in two tries.
    """
    with Repo(top) as repo:
        return _Review(repo, packet, runner, timeout, show).run()
