"""Commands that would read the signing keys."""

import os

from gates.guard.case import Case
from gates.guard.rules.places import real
from gates.shell.tree import Call, absolute
from gates.shell.walk import Shell

_NAMES_ONLY = "echo printf ls stat test [ du find tree cd pushd popd dirname basename realpath readlink export mkdir"
_READ_FOLDERS = ("grep", "egrep", "rg", "ag", "tar", "zip", "7z", "cp", "rsync", "scp")


def check(call: Call, shell: Shell, case: Case) -> None:
    if call.program in _NAMES_ONLY.split():
        return
    operands = [word for word in call.args if not word.startswith("-") or "=" in word]
    if call.program in ("grep", "egrep", "rg", "ag") and "-f" not in call.args:
        operands = operands[1:] or ["."]  # The first is the pattern.
    elif call.program in ("cp", "rsync") and not case.places.is_key(
        absolute("".join(operands[-1:]), call.cwd)
    ):
        operands = operands[:-1]  # Copying into a folder reads nothing from it.
    for word in operands:
        shell.budget.spend(2000)
        path = absolute(
            word.rpartition("=")[2].removeprefix("@").partition(":/")[0], call.cwd
        )
        around = real(path).removesuffix("/*")
        holds_keys = around in case.places.config and os.path.isdir(f"{around}/gates")
        if case.places.is_key(path) or (holds_keys and call.program in _READ_FOLDERS):
            case.refuse("keys", path)
