"""Commands that would read the signing keys."""

from gates.guard.inspection import Inspection
from gates.shell.calls import Call, absolute
from gates.shell.walk import Shell

_SEE_ONLY_NAMES = (
    *("echo", "printf", "ls", "stat", "test", "[", "du", "find", "tree", "cd", "pushd"),
    *("popd", "dirname", "basename", "realpath", "readlink", "export", "mkdir"),
)
_SEARCHERS = ("grep", "egrep", "rg", "ag")
_READ_FOLDERS = (*_SEARCHERS, "tar", "zip", "7z", "cp", "rsync", "scp")
_PATH_COST = 2000  # in characters, as the shell's budget counts


def _words_read(call: Call, inspection: Inspection) -> list[str]:
    words = [word for word in call.args if not word.startswith("-") or "=" in word]
    if call.program in _SEARCHERS and "-f" not in call.args:
        return words[1:] or ["."]  # The first is the pattern.
    if call.program in ("cp", "rsync"):
        target = absolute("".join(words[-1:]), call.cwd)
        if not inspection.places.is_key(target):
            return words[:-1]  # Copying into a folder reads nothing from it.
    return words


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if call.program in _SEE_ONLY_NAMES:
        return
    places = inspection.places
    for word in _words_read(call, inspection):
        shell.budget.spend(_PATH_COST)
        # As in `--file=PATH`, `-d @PATH` and `-v PATH:/mount`.
        name = word.rpartition("=")[2].removeprefix("@").partition(":/")[0]
        path = absolute(name, call.cwd)
        reads_all = call.program in _READ_FOLDERS and places.holds_keys(path)
        if reads_all or places.is_key(path):
            inspection.report("keys", path)
