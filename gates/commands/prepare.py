"""Run the project's other hooks and the probe, then write the reviewers' packet.

A coding agent runs this, then spawns the reviewers that it names. The brief says what
was asked for.

Example:
  gates prepare --brief /tmp/request.md
"""

import argparse
import functools
import os
import sys
from collections.abc import Sequence

from gates.clients import reviewers, subagents
from gates.clients.calling import current_reader, require_no_sandbox
from gates.clients.spawning import can_be_a_subagent
from gates.explain.steps import Step, step_lines
from gates.hooks.formatters import run_before_review
from gates.hooks.pii_before_review import require_no_pii
from gates.probe.result import Status
from gates.probe.wording import describe
from gates.repo.git import Repo
from gates.repo.trees import tree_of
from gates.review import subject as subjects
from gates.review.brief import Brief
from gates.review.building import Built
from gates.review.packet import Packet
from gates.review.preparing import Caller, prepare
from gates.review.rounds import Request
from gates.review.spec import ReviewerSpec
from gates.review.state import set_aside_unreadable
from gates.review.subject import Subject
from gates.system.errors import UsageError
from gates.system.files import read_text
from gates.system.invocation import gates_command
from gates.system.text import count, plain_lines, quote, some
from gates.trust.lookup import has_policy


def arguments(parser: argparse.ArgumentParser) -> None:
    brief = parser.add_mutually_exclusive_group()
    brief.add_argument(
        "--brief",
        metavar="FILE",
        help="what was asked for, or -; reviewers take it as your claim",
    )
    brief.add_argument(
        "--task", metavar="PLAN#ID", help="take the brief from a task of a plan"
    )
    parser.add_argument(
        "--claim", metavar="FILE", help="the implementer's report, to attach as a claim"
    )
    subjects.add_arguments(parser)


def _text_of(path: str | None) -> str:
    return read_text(path).replace("\r\n", "\n").strip() if path else ""


def _request(args: argparse.Namespace) -> Request:
    brief = _text_of(args.brief)
    if args.brief is not None and not brief:
        raise UsageError(
            f"The brief {args.brief} is empty. "
            "Write what was asked for, or leave out --brief."
        )
    task = args.task or ""
    plan, _, task_id = task.rpartition("#")
    if plan:
        task = f"{os.path.abspath(plan)}#{task_id}"
    return Request(brief, task, _text_of(args.claim))


def _task_brief(repo: Repo, subject: Subject, reference: str) -> Brief:
    from gates.tasks.brief import task_brief

    task = task_brief(repo, subject, reference)
    return Brief(task.text, from_plan=True, outside=task.outside, task=task.record)


def _specs(
    repo: Repo, subject: Subject, names: Sequence[str]
) -> dict[str, ReviewerSpec]:
    base = tree_of(repo, subject.base) if has_policy(repo, subject.base) else None
    policy = subject.trust.policy
    return reviewers.specs(repo, base, subject.change.after, policy, names)


def _say(text: str) -> None:
    print(plain_lines(text), flush=True)


def prepared(repo: Repo, args: argparse.Namespace, retry: bool = False) -> Built | None:
    """`gates review` starts with this too."""
    set_aside_unreadable(repo.common_dir)
    subject = subjects.resolve(repo, args.amend, args.branch)
    subjects.require_changes(subject)
    as_typed = " ".join([gates_command(), *map(quote, sys.argv[1:])])
    caller = Caller(
        run=os.urandom(8).hex(),
        reader=current_reader(),
        say=_say,
        task_brief=functools.partial(_task_brief, repo),
        specs=functools.partial(_specs, repo),
        run_hooks=functools.partial(run_before_review, repo, subject, as_typed),
        require_no_pii=functools.partial(require_no_pii, repo),
        retry=retry,
    )
    return prepare(repo, subject, _request(args), caller)


def _why_no_subagent(repo: Repo, packet: Packet, names: list[str]) -> list[Step]:
    """Empty if they can be spawned."""
    headless = [packet.commands.line("review")]  # The change keeps its brief.
    reader = current_reader()
    if reader.agent and not reader.spawns_reviewers:
        return [Step("Run this, and wait for the reviewers:", headless)]
    if packet.edited:
        keep = "Commit" if packet.is_for_branch else "Stage"
        why = (
            "Subagents would read edits that are not part of the change, in "
            f"{some(packet.edited)}.\n"
            f"{keep} them and prepare again, or review the change without them:"
        )
        return [Step(why, headless)]
    if names and not subagents.are_recorded(repo):
        return [
            Step(subagents.NOT_RECORDED),
            Step(f"Run {', '.join(packet.reviewers)} headless:", headless),
            Step("Or set this clone up first:", [f"{gates_command()} init"]),
        ]
    for name in names:
        definition = packet.reviewers[name].spec.definition
        if subagents.differs_on_disk(repo.top, name, definition):
            why = f"The definition of {name} is not the base's."
            return [Step(f"{why} This reviews with the base's:", headless)]
    return []


def _next_steps(repo: Repo, packet: Packet) -> list[Step]:
    specs = [given.spec for given in packet.reviewers.values()]
    spawned = [spec.name for spec in specs if can_be_a_subagent(spec)]
    if steps := _why_no_subagent(repo, packet, spawned):
        return steps
    headless = [packet.commands.line("review")]
    others = ", ".join(name for name in packet.reviewers if name not in spawned)
    runs_others = f"runs {others}, in the way that the policy chooses:"
    if not spawned:
        return [Step(f"This {runs_others}", headless)]
    spawn = Step(
        f"Spawn {', '.join(spawned)} in one message, with any prompt: "
        "gates replaces it."
    )
    if others:
        return [spawn, Step(f"When they have finished, this {runs_others}", headless)]
    wait = Step(
        "Edit nothing until they have all finished. "
        "Then, for the outcome and the next step:",
        [packet.commands.line("report")],
    )
    return [spawn, wait, Step("Without subagents, run them headless:", headless)]


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        require_no_sandbox(repo.common_dir)
        built = prepared(repo, args)
        if built is None:
            return 0
        files = count(len(built.subject.change.files), "file")
        print(describe(built.probe))
        if built.probe.status in (Status.FAILING, Status.SKIPPED):
            print(f"To see their output: {built.packet.commands.line('probe')}")
        print()
        print(f"The packet is ready: {files}, tree {built.packet.version.tree[:12]}.")
        print("\n".join(step_lines(_next_steps(repo, built.packet))))
    return 0
