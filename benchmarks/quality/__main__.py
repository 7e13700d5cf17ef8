"""Has the panel review public commits with known bugs and without, and scores it.

Everything is kept in FOLDER, so a run that is stopped goes on where it was. Tune
prompts on the tuning half only. The labels are model-labelled.

With --write-packets no model is called. Each FOLDER/CASE/*.packet.md says where to
save its answer. Run it again, and answer the new packets, until none is waiting.
"""

import argparse
import contextlib
import json
import os
import shlex
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.quality import cases, judging, project, scoring
from benchmarks.quality.answers import Answers
from gates.clients.choosing import runner_for
from gates.probe.result import Status
from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.review import headless
from gates.review.asking import NoReply, Question
from gates.review.packet import ready_packet
from gates.review.workfolder import WORK_FOLDER, write_work_file
from gates.system.errors import Refused
from gates.system.processes import in_parallel
from gates.trust.record import Usage

TESTS_DO_NOT_RUN = (Status.NO_COMMAND, Status.NO_RUNNER, Status.FAILING, Status.TIMEOUT)


def _arguments():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.quality",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    packages = shlex.join(cases.TEST_PACKAGES)
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=lambda name: Path(name).resolve())
    add("--half", choices=cases.HALVES, default="held-out")
    add("--only", metavar="NAME", nargs="+", help="cases whose names start so")
    add("--client", help="the coding agent that runs the model")
    add("--model", help="for every reviewer, in place of its own, and for the judge")
    add("--write-packets", action="store_true", help="leave the questions in files")
    add("--python", type=os.path.abspath, help=f"runs the tests; it needs: {packages}")
    add("--budget", type=int, default=60, metavar="SECONDS", help="the probe's")
    add("--clones", type=Path, help="holds OWNER/NAME; by default FOLDER/.clones")
    options = parser.parse_args()
    options.clones = (options.clones or options.folder / ".clones").resolve()
    return options


class Panel:
    """One commit's review, as `gates review` runs it, but with its answers in files."""

    def __init__(self, case, repo, options, stack):
        self._case, self._repo, self._options, self._stack = case, repo, options, stack
        self._packet = ready_packet(repo)
        self.has_tests = self._packet.probe["status"] not in TESTS_DO_NOT_RUN
        self.answers = []

    def _runner(self, spec):
        repo, change = self._repo, self._packet.pinned.change
        model = None
        if not self._options.write_packets:
            model = runner_for(spec, repo, change.before, change.after)
        checkout = self._stack.enter_context(scratch_checkout(repo, change.after))
        for name in self._packet.file_digests:
            data = Path(repo.top, WORK_FOLDER, name).read_bytes()
            write_work_file(checkout, name, data)
        answers = Answers(self._options.folder / self._case.name, model)
        return headless.Runner(spec, answers, checkout)

    def _review(self, runner):
        packet = self._packet
        try:
            headless.review(self._repo.top, packet, runner, packet.timeout, self._say)
        except Refused as error:
            self._say(f"{runner.spec.name}: {error}")
            return False
        return True

    def _say(self, news):
        print(f"{self._case.name}: {news}", file=sys.stderr)

    def review(self):
        """Whether every question has its answer."""
        given = self._packet.reviewers.values()
        runners = [self._runner(each.spec) for each in given]
        at_once = 1 if self._options.write_packets else len(runners)
        recorded = in_parallel(self._review, runners, at_once)
        self.answers = [runner.ask for runner in runners]
        return all(recorded) and not any(answers.is_waiting for answers in self.answers)

    def labels(self, findings):
        """None until the judge has answered."""
        if not findings:
            return {"known_bug": [], "wrong": [], "same_fault": []}
        options = self._options
        spec = judging.JUDGE._replace(
            client=options.client or "",
            model=options.model,
            model_from_policy=bool(options.model),
        )
        runner = self._runner(spec)
        diff = project.run(self._repo.top, "git", "diff", "main", "unreviewed")
        prompt = judging.prompt(self._case, findings, diff)
        deadline = time.monotonic() + self._packet.timeout
        question = Question(spec, prompt, runner.checkout, deadline, judging.SCHEMA)
        try:
            return judging.labels_in(runner.ask(question).text)
        except NoReply as error:
            self._say(f"judge: {error}")
        except ValueError as error:
            self._say(f"Mend or delete judge.1.answer.json: {error}")
        return None


def _review(case, options):
    """None while an answer is missing."""
    top = options.folder / ".projects" / case.name
    project.prepare(case, top, options)
    with Repo(str(top)) as repo, contextlib.ExitStack() as stack:
        panel = Panel(case, repo, options, stack)
        if not panel.review():
            return None
        report = project.report(top)
        labels = panel.labels(scoring.findings_in(report))
    if labels is None:
        return None
    return {
        "report": report,
        "labels": labels,
        "has_tests": panel.has_tests,
        "models": [answers.model_name for answers in panel.answers],
        "usage": [answers.usage for answers in panel.answers],
    }


def _result(case, options):
    file = options.folder / case.name / "result.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        result = _review(case, options)
        if result is None:
            return None
        file.write_text(json.dumps(result, indent=1))
    return json.loads(file.read_text())


def main():
    options = _arguments()
    chosen = [
        case
        for case in cases.load()
        if case.half == options.half
        and case.name.startswith(tuple(options.only or [""]))
    ]
    counts, usage, models, scored = Counter(), Usage(), set(), 0
    for case in chosen:
        if result := _result(case, options):
            scored += 1
            counts.update(scoring.count_one(case, result))
            models.update(filter(None, result["models"]))
            for each in result["usage"]:
                usage = usage.plus(Usage(*each))
    print(f"Scored {scored} of {len(chosen)} changes of the {options.half} half.")
    if scored:
        print(f"Models: {', '.join(sorted(models)) or 'not known'}")
        print(*scoring.figures(counts), scoring.cost(usage, scored), sep="\n")
    return 0 if chosen and scored == len(chosen) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Refused as error:
        sys.exit(str(error))
