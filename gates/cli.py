"""`gates`: finds the command, runs it, and turns failures into a message and an exit code."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from gates import __version__
from gates.repo.git import GitError
from gates.system.errors import Refused, Undecided
from gates.system.text import nearest, plain_lines

COMMANDS = {
    "init": "set this clone up, and stage what belongs in git",
    "doctor": "prove that each gate is wired and really fires",
    "trust": "show my signer lines, or edit the signers file",
    "check": "the commit gate",
    "review-record": "sign a review of the change",
    "prepare": "freeze the review packet for the agents",
    "review": "run the agents headless, and record their reviews",
    "report": "show all findings on the change",
    "probe": "find changes that no test would notice",
    "verify": "the push and CI gate",
    "log": "show who reviewed each commit",
    "pii": "find SSNs, EINs, birth dates and card numbers",
    "lint-agents": "check Claude Code agent definitions",
    "task": "run a plan task by task, with git as the ledger",
    "completion": "print a shell completion script",
    "uninstall": "undo init",
}


def _formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.RawDescriptionHelpFormatter(
        prog, width=100
    )  # Asking for the width imports shutil in every hook.


def command_parser(name: str) -> argparse.ArgumentParser:
    """The module's docstring is the help text, and ends with an example."""
    module = importlib.import_module(f"gates.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(
        f"gates {name}",
        description=module.__doc__,
        formatter_class=_formatter,
        allow_abbrev=False,
    )
    module.arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def usage() -> str:
    commands = "\n".join(f"  {name:15}{summary}" for name, summary in COMMANDS.items())
    return f"usage: gates COMMAND [--help]\n       gates --version\n\n{commands}"


def _dispatch(words: Sequence[str]) -> int:
    name, *rest = words or ["--help"]
    if name in COMMANDS:
        args = command_parser(name).parse_args(rest)
        code: int = args.run(args)
        return code
    if name in ("-h", "--help", "help", "--version"):
        print(f"gates {__version__}" if name == "--version" else usage())
        return 0
    print(
        plain_lines(
            f"gates: unknown command {name}.{nearest(name, COMMANDS)}\n\n{usage()}"
        ),
        file=sys.stderr,
    )
    return 2


def main() -> int:
    gc.set_threshold(
        200_000
    )  # A long range keeps many small values and makes no cycles, so collecting only costs.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except MemoryError:
        print(
            "gates: out of memory. Look for a very large file in the change: git diff --cached --stat",
            file=sys.stderr,
        )
        return Undecided.exit_code
    except ModuleNotFoundError as error:
        if error.name != "fcntl":
            raise
        print(
            "gates: this command needs Linux, macOS or WSL. On Windows, run it in WSL.",
            file=sys.stderr,
        )
        return Undecided.exit_code
    except (Refused, GitError, OSError) as error:
        advice = (
            ". Check its permissions and the free disk space, then try again."
            if isinstance(error, OSError)
            else ""
        )
        print(plain_lines(f"gates: {error}{advice}"), file=sys.stderr)
        return error.exit_code if isinstance(error, Refused) else Undecided.exit_code
