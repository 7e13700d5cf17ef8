"""Finds the command in the arguments of a program that we do not know.

`shell/wrappers.py` has those that we do. Programs that only take data never get here.
"""

from gates.guard.command_rules import GIT_PROGRAMS, rules_for
from gates.guard.inspection import Inspection
from gates.shell.calls import Call, program_name
from gates.shell.walk import Shell
from gates.shell.wrappers import SHELLS, WRAPPERS

# What these run is on another machine or in a container, away from the project.
_RUN_ELSEWHERE = (
    *("ssh", "mosh", "autossh", "sshpass", "docker", "docker-compose", "podman"),
    *("nerdctl", "kubectl", "oc", "vagrant", "lxc", "incus", "multipass", "limactl"),
    *("gcloud", "az", "aws", "heroku", "fly", "flyctl", "adb", "chroot", "ansible"),
)
# What follows their `--` are the arguments of the project's own program.
_PASS_ARGUMENTS = ("cargo", "go", "dotnet", "swift", "bazel", "npm", "tox", "nox")
_SCRIPT_OPTIONS = ("-c", "--command", "--cmd", "--run", "--exec")


def _is_watched(words: list[str]) -> bool:
    """Whether these start with a program that a rule or the shell's reader knows."""
    if not words:
        return False
    name = program_name(words[0])
    is_wrapper = any(each.partition(" ")[0] == name for each in WRAPPERS)
    return is_wrapper or name in SHELLS or "=" in words[0] or bool(rules_for(name))


def _starts_command(args: list[str], at: int) -> bool:
    name, rest = program_name(args[at]), args[at + 1 :]
    if name in SHELLS:
        return any(word.startswith("-") and word.endswith("c") for word in rest[:3])
    return name in GIT_PROGRAMS and bool(rest)


def _with_assignments(args: list[str], at: int) -> list[str]:
    while at > 0 and args[at - 1].partition("=")[0].isupper() and "=" in args[at - 1]:
        at -= 1
    return ["env", *args[at:]]


def _inner_command(call: Call) -> list[str]:
    args = call.args
    for at, word in enumerate(args):
        if word == "--" and call.program not in _PASS_ARGUMENTS:
            if _is_watched(args[at + 1 :]):
                return ["env", *args[at + 1 :]]
        elif word in _SCRIPT_OPTIONS and "".join(args[at + 1 : at + 2]).startswith(
            "git "
        ):
            return ["sh", "-c", args[at + 1]]
        elif _starts_command(args, at):
            return _with_assignments(args, at)
    return []


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if call.program not in _RUN_ELSEWHERE and (words := _inner_command(call)):
        shell.fork().start(call.running(words))
