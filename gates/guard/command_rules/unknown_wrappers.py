"""Finds the command in the arguments of a program that we do not know.

`shell/wrappers.py` has those that we do. Programs that only take data never get here.
"""

from gates.guard.command_rules import SHOW_TEXT, UNMISTAKABLE, rules_for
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
    """Without `--`, a name counts only where it can hardly be a subcommand."""
    name, rest = program_name(args[at]), args[at + 1 :]
    if name in SHELLS:
        return any(word.startswith("-") and word.endswith("c") for word in rest[:3])
    if name == "rm":
        return at == 0 and rest[:1] in (["-rf"], ["-fr"])
    return name in UNMISTAKABLE and bool(rest)


def _script(args: list[str], at: int) -> str:
    """As in `--command 'git push'`, if that is what stands at `at`."""
    option, equals, value = args[at].partition("=")
    if option not in _SCRIPT_OPTIONS:
        return ""
    script = value if equals else "".join(args[at + 1 : at + 2])
    return script if "git " in script else ""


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
        if script := _script(call.args, at):
            return ["sh", "-c", script]
        if _starts_command(call.args, at):
            return _with_assignments(call.args, at)
        if word in SHOW_TEXT:
            break
    return []


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if words := _inner_command(call, inspection):
        shell.fork().start(call.running(words))
