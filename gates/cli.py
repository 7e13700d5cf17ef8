"""`gates`: runs a command, and turns its failure into a message and an exit code."""

import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gates import __version__
from gates.repo.git import GitError
from gates.system.errors import Refused, Undecided, UsageError
from gates.system.invocation import in_hook_environment
from gates.system.text import nearest, plain_lines

if TYPE_CHECKING:
    import argparse

COMMANDS = {
    "init": "set this clone up, and stage what belongs in git",
    "doctor": "prove that each gate is wired and really fires",
    "trust": "show my signer lines, or edit the signers file",
    "check": "the commit gate",
    "review-record": "sign a review of the change",
    "prepare": "build the review packet for the agents",
    "review": "run the agents headless, and record their reviews",
    "report": "show all findings on the change",
    "probe": "find changes that no test would notice",
    "verify": "the push and CI gate",
    "ci": "the CI job: verify with the version that the base pins",
    "log": "show who reviewed each commit",
    "pii": "find SSNs, EINs, birth dates and card numbers",
    "lint-agents": "check agent definitions",
    "task": "run a plan task by task, with git as the ledger",
    "completion": "print a shell completion script",
    "uninstall": "undo init",
}


def command_parser(name: str) -> "argparse.ArgumentParser":
    """The module's docstring is the help text, and ends with an example."""
    import argparse

    def formatter(prog: str) -> argparse.HelpFormatter:
        # Asking for the terminal's width would import shutil.
        return argparse.RawDescriptionHelpFormatter(prog, width=100)

    module = importlib.import_module(f"gates.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(
        f"gates {name}",
        description=module.__doc__,
        formatter_class=formatter,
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
    if name == "check" and rest[:1] == ["--all-gates"] and rest[1:2] in ([], ["--"]):
        # Every commit takes this way, and argparse would add a twentieth to its time.
        return int(importlib.import_module("gates.commands.commit_hook").run(rest[2:]))
    if name in COMMANDS:
        args = command_parser(name).parse_args(rest)
        return int(args.run(args))
    if name == "--version":
        print(f"gates {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        print(usage())
        return 0
    raise UsageError(f"unknown command {name}.{nearest(name, COMMANDS)}\n\n{usage()}")


def _fail(message: str, code: int = Undecided.exit_code) -> int:
    print(plain_lines(f"gates: {message}"), file=sys.stderr)
    return code


def _with_advice(error: GitError | OSError) -> str:
    from gates.clients.calling import current_reader

    note = current_reader().note  # such as what this agent's sandbox forbids
    if note:
        return f"{error}\n{note}"
    if isinstance(error, OSError):
        advice = "Check its permissions and the free disk space, then try again."
        return f"{error}. {advice}"
    return str(error)


def main() -> int:
    # A long range keeps many small values and makes no cycles: collecting only costs.
    gc.set_threshold(200_000)
    if in_hook_environment():  # It was installed uncompiled, to be ready sooner.
        sys.dont_write_bytecode = False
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
        return _fail(
            "out of memory. Look for a very large file in the change: "
            "git diff --cached --stat"
        )
    except ModuleNotFoundError as error:
        if error.name != "fcntl":
            raise
        return _fail(
            "this command needs Linux, macOS or WSL. On Windows, run it in WSL."
        )
    except Refused as error:
        return _fail(str(error), error.exit_code)
    except (GitError, OSError) as error:
        return _fail(_with_advice(error))
    finally:
        gc.freeze()  # Python then does not search every object for cycles as it exits.
