"""Finds the command in the arguments of a program that we do not know.

`shell/wrappers.py` has those that we do. Programs that only take data never get here.
"""

from gates.guard.command_rules import GIT_PROGRAMS, rules_for
from gates.guard.inspection import Inspection
from gates.shell.calls import Call, program_name
from gates.shell.walk import Shell
from gates.shell.wrappers import SHELLS, WRAPPERS

# What follows their `--` are the arguments of the project's own program.
_PASS_ARGUMENTS = ("cargo", "go", "dotnet", "swift", "bazel", "npm", "tox", "nox")
_SCRIPT_OPTIONS = ("-c", "--command", "--cmd", "--run", "--exec")
_MOST_WORDS = 100  # of the wrapper's own


def _is_watched(words: list[str], inspection: Inspection) -> bool:
    """Whether these start with a program that a rule or the shell's reader knows."""
    if not words:
        return False
    name = program_name(words[0])
    known = [*SHELLS, *(wrapper.partition(" ")[0] for wrapper in WRAPPERS)]
    for agent in inspection.session.agents:
        known += agent.programs
    return name in known or "=" in words[0] or bool(rules_for(name))


def _starts_command(args: list[str], at: int) -> bool:
    name, rest = program_name(args[at]), args[at + 1 :]
    if name in SHELLS:
        return any(word.startswith("-") and word.endswith("c") for word in rest[:3])
    return name in GIT_PROGRAMS and bool(rest)


def _with_assignments(args: list[str], at: int) -> list[str]:
    while at > 0 and args[at - 1].partition("=")[0].isupper() and "=" in args[at - 1]:
        at -= 1
    return ["env", *args[at:]]


def _inner_command(call: Call, inspection: Inspection) -> list[str]:
    args = call.args[:_MOST_WORDS]
    for at, word in enumerate(args):
        rest = call.args[at + 1 :]
        runs_the_rest = word == "--" and call.program not in _PASS_ARGUMENTS
        if runs_the_rest and _is_watched(rest, inspection):
            return ["env", *rest]
        if word in _SCRIPT_OPTIONS and "".join(rest[:1]).startswith("git "):
            return ["sh", "-c", rest[0]]
        if _starts_command(call.args, at):
            return _with_assignments(call.args, at)
    return []


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if words := _inner_command(call, inspection):
        shell.fork().start(call.running(words))
