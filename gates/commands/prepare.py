"""Run the project's other hooks and the probe, then freeze the packet that the agent reviewers get.

A coding agent runs this, then spawns the reviewers that it names. The brief says what was asked for.

Example:
  gates prepare --brief /tmp/request.md
"""

import argparse
import contextlib
import os
import re
import sys
import time

from gates.clients.bridge import heartbeat_path
from gates.clients.calling import current_reader
from gates.clients.claude import settings_file
from gates.clients.claude.definitions import differs_on_disk
from gates.hooks.other_hooks import Runner
from gates.probe import describe
from gates.repo.git import Repo
from gates.review import subject as subjects
from gates.review.preparing import Prepared, Request, prepare
from gates.review.state import Json
from gates.system.errors import UsageError
from gates.system.files import read_text
from gates.system.invocation import gates_command
from gates.system.text import count, plain_lines, quote, some

_CONFIGS = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_RECENT = 600  # seconds
_OURS = ("agents-gate", "pii-gate", "review-gate", "push-gate")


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


def _runner(repo: Repo) -> Runner | None:
    """None unless the project has hooks besides ours."""
    name = next(
        (name for name in _CONFIGS if os.path.isfile(os.path.join(repo.top, name))),
        None,
    )
    text = read_text(os.path.join(repo.top, name)) if name else ""
    ids = re.findall(
        r"""\bid["']?\s*[:=]\s*["']?([^\s"',}]+)""", re.sub(r"(?m)^\s*#.*", "", text)
    )
    if set(ids) <= set(_OURS):
        return None
    from gates.hooks.config_file import CONFIG, parse
    from gates.setup.githooks import framework

    only_prek_reads_it = {"repos": [{"repo": "builtin"}]}
    return Runner(
        framework(repo, parse(text) if name == CONFIG else only_prek_reads_it).argv,
        [i for i in _OURS if i in ids],
    )


def _request(args: argparse.Namespace) -> Request:
    brief, claim = (
        read_text(path).replace("\r\n", "\n").strip() if path else ""
        for path in (args.brief, args.claim)
    )
    if args.brief is not None and not brief:
        raise UsageError(
            f"The brief {args.brief} is empty. Write what was asked for, or leave out --brief."
        )
    plan, mark, task = (args.task or "").rpartition("#")
    return Request(
        brief,
        f"{os.path.abspath(plan)}{mark}{task}" if plan else args.task or "",
        claim,
    )


def _as_typed() -> str:
    return " ".join([gates_command(), *map(quote, sys.argv[1:])])


def prepared(repo: Repo, args: argparse.Namespace, retry: bool = False) -> Prepared:
    subject = subjects.resolve(repo, args.amend, args.branch)
    found = prepare(
        repo, subject, _request(args), _runner, _as_typed(), current_reader(), retry
    )
    for note in found.notes:
        print(plain_lines(note), flush=True)
    return found


def _has_bridge(repo: Repo) -> bool:
    """It has just seen a tool call, or the settings name it."""
    with contextlib.suppress(OSError):
        if time.time() - os.path.getmtime(heartbeat_path(repo.common_dir)) < _RECENT:
            return True
    for path in settings_file.paths(repo):
        with contextlib.suppress(UsageError):
            if any(
                found.event == "SubagentStop"
                for found in settings_file.registrations(settings_file.load(path))
            ):
                return True
    return False


def _next_steps(repo: Repo, subject: subjects.Subject, packet: Json) -> list[str]:
    gates, flags, seats = gates_command(), subject.flags, packet["reviewers"]
    headless = f"    {gates} review{flags}"  # The change keeps its brief.
    if edited := packet["edited"]:
        keep = "Stage" if subject.branch is None else "Commit"
        why = f"Subagents would read edits that are not part of the change, in {some(edited)}."
        return [
            why,
            f"{keep} them and prepare again, or review the change without them:",
            headless,
        ]
    named = [name for name, seat in seats.items() if not seat["command"]]
    if named and not _has_bridge(repo):
        why = "Claude Code's settings do not run gates-bridge here, so a subagent's review would not be recorded."
        return [
            why,
            f"Run {', '.join(seats)} headless:",
            headless,
            "Or set this clone up first:",
            f"    {gates} init",
        ]
    if changed := [
        name
        for name in named
        if differs_on_disk(repo.top, name, seats[name]["definition"])
    ]:
        return [
            f"The definition of {some(changed)} is not the base's. This reviews with the base's:",
            headless,
        ]
    steps = [
        f"Spawn {', '.join(named)} in one message, with any prompt: gates replaces it."
    ] * bool(named)
    if commands := [name for name in seats if name not in named]:
        when = "When they have finished, this" if named else "This"
        return [
            *steps,
            f"{when} runs {', '.join(commands)}, which the policy gives a command:",
            headless,
        ]
    wait = "Edit nothing until they have all finished. Then, for the outcome and the next step:"
    return [
        *steps,
        wait,
        f"    {gates} report{flags}",
        "Without subagents, run them headless:",
        headless,
    ]


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        subject, _, packet, _ = prepared(repo, args)
        if packet:
            print(f"{describe(packet['probe'])}\n")
            print(
                f"The packet is ready: {count(len(subject.change.files), 'file')}, tree {packet['tree'][:12]}."
            )
            print("\n".join(_next_steps(repo, subject, packet)))
    return 0
