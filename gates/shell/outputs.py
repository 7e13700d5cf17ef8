"""What a few simple programs print.

With it, `$(pwd)`, `echo ... | sh` and `find ... | xargs` can be followed.
"""

import os

from gates.shell.calls import UNKNOWN, Call, Stream, absolute
from gates.shell.expand import ShellState
from gates.shell.words import unescape

_SILENT = (":", "true", "false", "mkdir", "sleep", "test", "[")
_REORDERING = ("sort", "uniq", "tac", "head", "tail")
_FILTERS = ("cut", "tr", "sed", "awk", "grep", "egrep", "tail")
_DEEPEST = 32  # Past this lies a long pipeline, or a file copied onto itself.


def _is_echo_option(word: str) -> bool:
    return len(word) > 1 and word[0] == "-" and not word[1:].strip("neE")


def _echo(args: list[str]) -> str:
    count = 0
    while count < len(args) and _is_echo_option(args[count]):
        count += 1
    letters = "".join(args[:count])
    text = " ".join(args[count:])
    if "e" in letters:
        text = unescape(text)
    return text if "n" in letters else text + "\n"


def _printf(args: list[str], shell: ShellState) -> str:
    if args[:1] == ["--"]:
        args = args[1:]
    form, *values = args or [""]
    first, *pieces = unescape(form).replace("%b", "%s").split("%s")
    if "%" in first + "".join(pieces):
        return UNKNOWN
    if not pieces:
        return first
    # The format is used again until the values run out.
    rounds = range(0, len(values) or 1, len(pieces))
    shell.budget.spend(len(rounds) * len(form))
    waiting = iter(values)
    text = []
    for _ in rounds:
        text += [first, *(next(waiting, "") + piece for piece in pieces)]
    return "".join(text)


def _cat(call: Call, shell: ShellState) -> str:
    if not call.operands:
        return shell.read(call.stdin)
    files = [name for name in call.operands if name != "/dev/null"]
    return "".join(shell.read(shell.file(name, call.cwd)) for name in files)


def _decoded(text: str) -> str:
    import binascii

    try:
        return binascii.a2b_base64(text).decode()
    except ValueError:
        return UNKNOWN


def _mktemp(call: Call) -> str:
    """A new name, which belongs to the command whatever folder it is in."""
    in_temp = any(word.startswith(("-t", "-p", "--tmpdir", "/")) for word in call.args)
    folder = call.cwd if call.operands and not in_temp else "/tmp"
    return f"{folder}/tmp.{UNKNOWN}"


def _ls(call: Call) -> list[str]:
    options = "".join(word for word in call.args if word.startswith("-"))
    if "d" in options or "*" in "".join(call.operands):
        return call.operands or [""]
    return [UNKNOWN] if call.operands else ["*"]


def _one_name(call: Call) -> str:
    name, operands = call.program, call.operands
    last = operands[-1] if operands else UNKNOWN
    if name == "pwd":
        return call.cwd
    if name in ("realpath", "readlink"):
        return absolute(last, call.cwd)
    if name == "dirname" and not last.startswith(UNKNOWN):
        return os.path.dirname(last.rstrip("/") or "/") or "."
    if name == "basename" and len(operands) == 1:
        return os.path.basename(last.rstrip("/"))
    if name in ("which", "type"):
        return f"{UNKNOWN}/{last}"
    return _mktemp(call) if name == "mktemp" else UNKNOWN


def _lines(call: Call) -> list[str]:
    if call.program == "find":
        from gates.shell.find import found

        return found(call.args)
    if call.program == "git":
        from gates.shell.git_outputs import printed_by_git

        return [printed_by_git(call)]
    return _ls(call) if call.program == "ls" else [_one_name(call)]


def _printed_by(call: Call, shell: ShellState) -> str:
    name = call.program
    if name in _SILENT:
        return ""
    if name == "echo":
        return _echo(call.args)
    if name == "printf":
        return _printf(call.args, shell)
    if name == "cat":
        return _cat(call, shell)
    if name == "tee" or (name in _REORDERING and not call.operands):
        return shell.read(call.stdin)
    if name == "base64" and call.has("-d", "-D", "--decode"):
        return _decoded(shell.read(call.stdin))
    if name in _FILTERS:
        from gates.shell.git_outputs import filtered

        return filtered(call, shell.read(call.stdin)) + "\n"
    return "".join(f"{line}\n" for line in _lines(call))


def printed(stream: Stream, shell: ShellState) -> str:
    texts = []
    for piece in stream:
        if isinstance(piece, str):
            text = piece
        elif shell.budget.depth > _DEEPEST:
            return UNKNOWN
        else:
            with shell.budget:
                text = _printed_by(piece, shell)
        shell.budget.spend(len(text))
        texts.append(text)
    return "".join(texts)
