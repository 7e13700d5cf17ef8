"""What a few simple programs print, so that `$(pwd)`, `echo ... | sh` and `find ... | xargs` can be followed."""

import os

from gates.repo.discovery import find_project
from gates.shell.expand import Expander
from gates.shell.tree import Call, Stream, absolute
from gates.shell.unknown import UNKNOWN
from gates.shell.words import unescape

_REORDERING = ("tee", "sort", "uniq", "tac", "head", "tail")


def _echo(args: list[str]) -> str:
    flags = 0
    while (
        flags < len(args)
        and args[flags].startswith("-")
        and args[flags][1:]
        and not args[flags][1:].strip("neE")
    ):
        flags += 1
    text, letters = " ".join(args[flags:]), "".join(args[:flags])
    return (unescape(text) if "e" in letters else text) + (
        "" if "n" in letters else "\n"
    )


def _printf(args: list[str], shell: Expander) -> str:
    form, *values = args[args[:1] == ["--"] :] or [""]
    first, *pieces = unescape(form).replace("%b", "%s").split("%s")
    if "%" in first + "".join(pieces):
        return UNKNOWN
    rounds = -(-len(values) // len(pieces)) if pieces and values else 1
    shell.budget.spend(rounds * len(form))
    waiting = iter(values)
    return "".join(
        first + "".join(next(waiting, "") + piece for piece in pieces)
        for _ in range(rounds)
    )


def _mktemp(call: Call, operands: list[str]) -> str:
    """A new name, which belongs to the command whatever folder it is in."""
    is_local = operands and not any(
        word.startswith(("-t", "-p", "--tmpdir", "/")) for word in call.args
    )
    return f"{call.cwd if is_local else '/tmp'}/tmp.{UNKNOWN}"


def _git(call: Call) -> str:
    from gates.repo.argv import split_globals

    options, words = split_globals(call.args)
    cwd = absolute(dict(options).get("-C") or ".", call.cwd)
    if words in (["ls-files"], ["ls-files", "-z"]):
        return "*"
    if words[:1] != ["rev-parse"] or UNKNOWN in cwd:
        return UNKNOWN
    top, git_dir = find_project(cwd) or (cwd, f"{cwd}/.git")
    if "--git-path" in words[:-1]:
        return f"{git_dir}/{words[words.index('--git-path') + 1]}"
    if {"--git-dir", "--git-common-dir", "--absolute-git-dir"} & {*words}:
        return git_dir
    return top if "--show-toplevel" in words else UNKNOWN


def _decoded(text: str) -> str:
    import binascii

    try:
        return binascii.a2b_base64(text).decode()
    except ValueError:
        return UNKNOWN


def _line(call: Call, operands: list[str]) -> str:
    """For the programs that print one name."""
    name, last = call.program, operands[-1] if operands else UNKNOWN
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
    return (
        _mktemp(call, operands)
        if name == "mktemp"
        else _git(call)
        if name == "git"
        else UNKNOWN
    )


def _printed_by(call: Call, shell: Expander) -> str:
    name, operands = (
        call.program,
        [word for word in call.args if not word.startswith("-")],
    )
    if name in (":", "true", "false", "mkdir", "sleep", "test", "["):
        return ""
    if name in ("echo", "printf"):
        return _echo(call.args) if name == "echo" else _printf(call.args, shell)
    if name == "cat" and operands:
        return "".join(
            "" if file == "/dev/null" else shell.read(shell.file(file, call.cwd))
            for file in operands
        )
    if name in ("cat", "tee") or (name in _REORDERING and not operands):
        return shell.read(call.stdin)
    if name == "base64" and {"-d", "-D", "--decode"} & {*call.args}:
        return _decoded(shell.read(call.stdin))
    if name == "find":
        from gates.shell.find import found

        return "".join(f"{path}\n" for path in found(call.args))
    if name == "ls":
        is_itself = any(
            word.startswith("-") and "d" in word for word in call.args
        ) or "*" in "".join(operands)
        return (
            "\n".join(operands if is_itself else [UNKNOWN] if operands else ["*"])
            + "\n"
        )
    return _line(call, operands) + "\n"


def printed(stream: Stream, shell: Expander) -> str:
    pieces = []
    for piece in stream:
        if (
            not isinstance(piece, str) and shell.budget.depth > 32
        ):  # A long pipeline, or a file copied onto itself.
            return UNKNOWN
        with shell.budget:
            pieces.append(
                piece if isinstance(piece, str) else _printed_by(piece, shell)
            )
        shell.budget.spend(len(pieces[-1]))
    return "".join(pieces)
