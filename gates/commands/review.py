"""Prepare the change, run the agent reviewers headless and in parallel, and record their reviews.

Each runs as `claude -p`, read-only, in a scratch checkout; or as the command that the policy gives it.
Exits 0 if all approve, 1 if one requests changes, and 3 if one could not run. Finished reviews are kept.

Example:
  gates review --branch
"""

import argparse
import sys
import time

from gates.clients.calling import current_reader
from gates.commands import prepare
from gates.repo.git import GitError, Repo
from gates.review import dispatches, findings, headless, state
from gates.review import subject as subjects
from gates.review.state import Json
from gates.system.errors import Refused, Undecided, UsageError
from gates.system.processes import in_parallel
from gates.system.terminal import progress
from gates.system.text import plain, plain_lines
from gates.trust import keys

_MOST_AT_ONCE = 8


def arguments(parser: argparse.ArgumentParser) -> None:
    prepare.arguments(parser)
    parser.add_argument(
        "--timeout",
        type=int,
        metavar="SECONDS",
        help="for each reviewer (the policy's, or 900)",
    )


def _say(line: str) -> None:
    clear = "\r\x1b[K" * sys.stderr.isatty()  # the progress bar's line
    sys.stderr.write(f"{clear}{plain(line)}\n")


def _run_panel(
    top: str, packet: Json, seats: dict[str, Json], timeout: int
) -> list[int]:
    start = time.monotonic()
    _say(f"Asking {', '.join(seats)}, for up to {timeout} s.")
    with progress("Reviewing", len(seats)) as advance:

        def ask(name: str) -> int:
            try:
                approved = headless.review(
                    top, packet, name, seats[name], timeout
                ).approved
                _say(
                    f"{name} {'approved' if approved else 'requested changes'} ({time.monotonic() - start:.0f} s)."
                )
                return 0 if approved else Refused.exit_code
            except (Refused, GitError, OSError) as error:
                _say(f"{name} could not review. {' '.join(str(error).split())}")
                return Undecided.exit_code
            finally:
                advance()

        return in_parallel(ask, seats, _MOST_AT_ONCE)


def _require_no_subagent(repo: Repo, packet: Json) -> None:
    for each in dispatches.load(repo.common_dir).values():
        if (
            each["case"] == packet["case"]
            and each["client"]
            and dispatches.is_running(each)
        ):
            raise Refused(dispatches.still_reviewing(each))


def _review(repo: Repo, args: argparse.Namespace) -> list[int]:
    """An exit code for each reviewer that was needed."""
    subject, _, packet, files = prepare.prepared(
        repo, args, retry=sys.stdin.isatty() and not current_reader().agent
    )
    if packet is None:
        return []
    _require_no_subagent(repo, packet)
    key = keys.my_key(repo, "agent", subject.trust.signers)
    keys.sign(
        key, "agent", b""
    )  # Find out now, and not when the reviews have been paid for.
    with headless.seated(repo, subject, packet, files) as seats:
        return _run_panel(repo.top, packet, seats, args.timeout or packet["timeout"])


def run(args: argparse.Namespace) -> int:
    if args.timeout is not None and not 0 < args.timeout < 10**9:
        raise UsageError("--timeout takes a whole number of seconds, 1 or more.")
    with Repo() as repo:
        if state.is_locked(folder := state.headless_folder(repo.common_dir, repo.top)):
            _say("Waiting for another `gates review` in this work tree.")
        with state.lock(
            folder
        ):  # Two at once would let the author commit on whichever approves first.
            codes = _review(repo, args)
    if not codes:
        return 0
    with Repo() as repo:
        found = findings.gather(
            repo, subjects.resolve(repo, args.amend, args.branch), current_reader()
        )
    print(plain_lines(f"\n{findings.as_text(found)}"))
    return max(*codes, Refused.exit_code if found.missing else 0)
