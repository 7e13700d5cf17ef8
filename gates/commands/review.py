"""Prepare the change, run the agents headless and in parallel, and record them.

Each runs read-only in a scratch checkout, through a coding agent's client or as the
command that the policy gives it. Exits 0 if all approve, 1 if one requests changes, and
3 if one could not run. Finished reviews are kept.

Example:
  gates review --branch
"""

import argparse
import contextlib
import sys
from collections.abc import Iterable, Mapping

from gates.clients.calling import current_reader, require_no_sandbox
from gates.clients.choosing import runner_for
from gates.clients.spawning import running_subagents
from gates.commands import prepare
from gates.explain import steps
from gates.repo.git import GitError, Repo
from gates.repo.remotes import fork_from_default
from gates.repo.trees import read_commit, tree_of
from gates.review import headless, overview, overview_formats, state
from gates.review import subject as subjects
from gates.review.asking import Ask, NoReply, ask_command
from gates.review.building import Built
from gates.review.headless import Runner
from gates.review.packet import Packet
from gates.system.activities import Activities, activities
from gates.system.errors import Refused, Undecided, UsageError
from gates.system.locks import is_locked, lock
from gates.system.processes import in_parallel
from gates.system.text import plain, plain_lines
from gates.trust import keys
from gates.trust.record import Record

_MOST_AT_ONCE = 8


def arguments(parser: argparse.ArgumentParser) -> None:
    prepare.arguments(parser)
    parser.add_argument(
        "--timeout",
        type=int,
        metavar="SECONDS",
        help="for each reviewer (the policy's, or 900)",
    )


def _outcome(record: Record) -> str:
    usage = record.usage
    facts = [f"{(usage.milliseconds or 0) / 1000:.0f} s"]
    if usage.input_tokens is not None:
        facts.append(f"{usage.input_tokens + (usage.output_tokens or 0):,} tokens")
    if usage.microdollars is not None:
        facts.append(f"${usage.microdollars / 1e6:.2f}")
    verdict = "approved" if record.approved else "requested changes"
    return f"{record.reviewer.name} {verdict} ({', '.join(facts)})."


def _run_one(
    top: str, packet: Packet, runner: Runner, timeout: int, display: Activities
) -> int:
    name = runner.spec.name
    try:
        record = headless.review(
            top, packet, runner, timeout, lambda doing: display.update(name, doing)
        )
    except (Refused, GitError, OSError) as error:
        display.finish(name, f"{name} could not review. {' '.join(str(error).split())}")
        return Undecided.exit_code
    display.finish(name, _outcome(record))
    return 0 if record.approved else Refused.exit_code


def _run_panel(
    top: str, packet: Packet, runners: Mapping[str, Runner], timeout: int
) -> list[int]:
    asking = f"Asking {', '.join(runners)}, for up to {timeout} s."
    print(plain(asking), file=sys.stderr)
    with activities(list(runners), "reading") as display:
        return in_parallel(
            lambda runner: _run_one(top, packet, runner, timeout, display),
            runners.values(),
            _MOST_AT_ONCE,
        )


def _other_ways(built: Built) -> Iterable[steps.Step]:
    """For when no coding agent can be run headless."""
    commands, reader = steps.Commands(built.subject.flags), current_reader()
    if reader.spawns_reviewers:
        ask = "If you cannot spawn them, ask the user to run this in their terminal:"
        return [
            steps.to_spawn(commands),
            steps.Step(ask, commands.spell("review-record")),
        ]
    who = "a listed person can read it and sign"
    return steps.to_ask_a_person(who, commands, reader, is_the_only_way=True)


def _landed_tree(repo: Repo, subject: subjects.Subject) -> str:
    """Not HEAD's: an earlier commit of the branch may have edited the settings."""
    head = read_commit(repo, "HEAD")
    fork = fork_from_default(repo, head.id) if head else None
    return tree_of(repo, fork) if fork else subject.whole.before


def _ways_to_ask(repo: Repo, built: Built) -> dict[str, Ask]:
    subject, reviewers = built.subject, built.packet.reviewers
    asks: dict[str, Ask] = dict.fromkeys(reviewers, ask_command)
    if all(given.spec.command for given in reviewers.values()):
        return asks
    base_tree, own_tree = _landed_tree(repo, subject), subject.change.after
    try:
        for name, given in reviewers.items():
            if not given.spec.command:
                asks[name] = runner_for(given.spec, repo, base_tree, own_tree)
    except NoReply as error:
        lines = [str(error), *steps.step_lines(_other_ways(built))]
        raise Undecided("\n".join(lines)) from error
    return asks


def _review(repo: Repo, args: argparse.Namespace) -> list[int]:
    """An exit code for each reviewer that was needed."""
    a_person_asks = sys.stdin.isatty() and not current_reader().agent
    built = prepare.prepared(repo, args, retry=a_person_asks)
    if built is None:
        return []
    packet = built.packet
    if running := running_subagents(repo.common_dir, packet.rounds):
        raise Refused(running[0].still_reviewing())
    # Find out now that signing fails, and not when the reviews have been paid for.
    keys.sign(keys.my_key(repo, "agent", built.subject.trust.signers), "agent", b"")
    asks = _ways_to_ask(repo, built)
    with contextlib.ExitStack() as checkouts:
        runners = headless.set_up_runners(repo, built, asks, checkouts)
        return _run_panel(repo.top, packet, runners, args.timeout or packet.timeout)


def run(args: argparse.Namespace) -> int:
    if args.timeout is not None and not 0 < args.timeout < 10**9:
        raise UsageError("--timeout takes a whole number of seconds, 1 or more.")
    with Repo() as repo:
        require_no_sandbox(repo.common_dir)
        # Two at once would let the author commit on whichever approves first.
        folder = state.headless_folder(repo.common_dir, repo.top)
        if is_locked(folder):
            waiting = "Waiting for another `gates review` in this work tree."
            print(waiting, file=sys.stderr)
        with lock(folder):
            codes = _review(repo, args)
    if not codes:
        return 0
    with Repo() as repo:
        resolved = subjects.resolve(repo, args.amend, args.branch)
        found = overview.gather(repo, resolved, current_reader())
    print(plain_lines(f"\n{overview_formats.as_text(found)}"))
    return max(*codes, Refused.exit_code if found.missing else 0)
