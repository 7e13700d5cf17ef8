"""One-liners and heredocs for Python, Node and the like."""

from itertools import pairwise

from gates.guard.inspection import Inspection
from gates.shell.calls import Call
from gates.shell.walk import Shell

# The patterns take a millisecond to compile, so code without any of these is not read.
_TELLING = (
    *("git ", "'git'", '"git"', "rm ", "'rm'", '"rm"', "commit", "gates", ".git"),
    *(".reviews", "/dev/", "rmtree", "rmSync", "rmdirSync", "rm(", "rm_r", "unlink"),
    *("os.remove", "remove_tree", "fork", "hook", "husky", "prek", "settings"),
    "rename",
)
_LONGEST = 200_000  # Longer code is a program, not a one-liner.
_CODE_OPTIONS = ("-c", "-e", "-E", "-p", "-r", "--eval", "eval")


def _code(call: Call, shell: Shell) -> list[str]:
    given = [code for option, code in pairwise(call.args) if option in _CODE_OPTIONS]
    if given:
        return given
    if call.operands and not call.has("-"):
        return [shell.read(shell.file(call.operands[0], call.cwd))]
    return [shell.read(call.stdin)]


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    for code in _code(call, shell):
        if len(code) <= _LONGEST and any(word in code for word in _TELLING):
            from gates.guard.command_rules.inline_calls import follow_calls

            follow_calls(code, call, shell, inspection)
