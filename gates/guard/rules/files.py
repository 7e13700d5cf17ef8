"""Which paths the usual file programs delete, move or write."""

import os
from functools import partial

from gates.guard.case import Case
from gates.guard.rules.changes import DELETE, DISABLE, EDIT, MOVE, SYSTEM, WRITE, judge
from gates.guard.rules.places import PROJECT, real
from gates.repo.argv import parse
from gates.shell.tree import Call, absolute
from gates.shell.unknown import UNKNOWN
from gates.shell.walk import Shell

_COPY = "target-directory/t= no-target-directory/T suffix/S= "
_SED = "in-place/i? expression/e= file/f="
# The options that matter here, and those whose value could be taken for a path.
_GRAMMARS = {
    **dict.fromkeys(("cp", "mv"), _COPY),
    "ln": _COPY + "no-dereference/n",
    **dict.fromkeys(("sed", "gsed"), _SED),
    **dict.fromkeys(("awk", "gawk"), "include/i= assign/v= field-separator/F= file/f="),
    "install": _COPY + "mode/m= owner/o= group/g= directory/d",
    "rsync": "dry-run/n rsh/e= exclude= include= filter/f= exclude-from= include-from= files-from= link-dest= delete",
    "shred": "iterations/n= size/s= random-source=",
    "truncate": "size/s= reference/r=",
    "touch": "reference/r= date/d= t/t=",
    "tee": "append/a",
    "perl": "in-place/i? e/e= E/E= M/M? I/I?",
    "yq": "inplace/i from-file=",
    "patch": "input/i= strip/p= output/o=",
    "curl": "output/o= header/H= data/d= request/X= user/u= write-out/w=",
    "wget": "output-document/O=",
    "tar": "extract/x directory/C= file/f= exclude= remove-files",
    "unzip": "directory/d=",
    "gzip": "keep/k stdout/c test/t list/l",
}
_DELETERS = ("rm", "unlink", "shred", "srm", "rimraf", "trash", "trash-put")
_EDITORS = ("touch", "ed", "ex", "vi", "vim", "nvim", "nano", "patch", "chattr")

Change = tuple[str, str]  # A verb, and a path as typed.
Options = dict[str, str | None]


def _copies(call: Call, options: Options, operands: list[str]) -> list[Change]:
    folder = options.get("target-directory")
    sources, target = (
        (operands, folder) if folder else (operands[:-1], "".join(operands[-1:]))
    )
    if target == "/dev/null":
        return [(DELETE, source) for source in sources if call.program == "mv"]
    onto = "no-target-directory" in options or (
        call.program == "ln" and "no-dereference" in options and not folder
    )
    into = (
        folder
        or len(sources) > 1
        or target.endswith(("/", "/hooks", ".git", ".claude"))
    )
    into = (into or os.path.isdir(absolute(target, call.cwd))) and not onto
    changes = [(MOVE, source) for source in sources if call.program == "mv"]
    for source in sources:
        copy = f"{target}/{os.path.basename(source.rstrip('/'))}" if into else target
        changes.append(
            (DELETE if source in ("/dev/null", "/dev/zero") else WRITE, copy)
        )
    return changes


def _syncs(options: Options, operands: list[str]) -> list[Change]:
    *sources, target = operands
    if "dry-run" in options or ":" in target.partition("/")[0]:
        return []
    changes = [(MOVE, source) for source in sources if "remove-source-files" in options]
    deletes = any(
        name.startswith("del") and name != "delay-updates" for name in options
    )
    for source in sources:
        name = os.path.basename(source)
        copy = target if name in ("", ".") else f"{target}/{name}"
        changes += (
            [(WRITE, copy), (DELETE, f"{copy}/*")] if deletes else [(WRITE, copy)]
        )
    return changes


def _takes_away(mode: str) -> bool:
    """Whether a chmod mode leaves the owner unable to run a file."""
    if mode.isdecimal():
        return mode[-3:].zfill(3)[0] not in "57"
    takes = False
    for clause in mode.split(","):
        action = clause.lstrip("ugoa")
        if action == clause or {"u", "a"} & {*clause[: -len(action)]}:
            names_it = "x" in action.lower() or (action[:1] == "-" and "r" in action)
            takes = action[:1] == "-" if names_it else takes or action[:1] == "="
    return takes


def _permissions(call: Call, case: Case) -> list[Change]:
    flags = [
        word
        for word in call.args
        if word.startswith("--") or (word[:1] == "-" and not word.strip("-RfvchHLP"))
    ]
    mode, *paths = [word for word in call.args if word not in flags] or [""]
    recursive = any(flag == "--recursive" or "R" in flag for flag in flags)
    for path in (real(absolute(path, call.cwd)) for path in paths if recursive):
        if (case.places.is_vital(path) or path in SYSTEM) and case.places.zone(
            f"{path}/"
        ) != PROJECT:
            case.refuse("permissions", path)
    return [
        (DISABLE, path)
        for path in paths
        if call.program == "chmod" and _takes_away(mode)
    ]


def _changes(call: Call, case: Case) -> list[Change]:
    name = call.program
    if name in ("chmod", "chown", "chgrp"):
        return _permissions(call, case)
    args = (
        [f"-{call.args[0]}", *call.args[1:]]
        if name == "tar" and call.args[0].isalpha()
        else call.args
    )
    parsed = parse(_GRAMMARS.get(name, ""), args)
    options, operands = dict(parsed.options), parsed.operands
    if "help" in options:
        return []
    if name in _DELETERS or (
        name == "truncate" and not (options.get("size") or "").startswith("+")
    ):
        return [
            (verb, path)
            for path in operands
            for verb in ([DELETE, WRITE] if name == "truncate" else [DELETE])
        ]
    if name in ("cp", "mv", "ln", "install") and "directory" not in options:
        return _copies(call, options, operands)
    if name == "rsync" and operands:
        return _syncs(options, operands)
    if name in ("tee", "sponge"):
        return [(EDIT if "append" in options else WRITE, path) for path in operands]
    if name in _EDITORS:
        return [(EDIT, path) for path in operands]
    if "in-place" in options or "inplace" in (*options, options.get("include")):
        has_script = not {"expression", "file", "e", "E"} & {
            *options
        }  # Then it comes first, and is no path.
        return [(EDIT, path) for path in [*filter(None, operands)][has_script:]]
    if name == "dd":
        return [(WRITE, word[3:]) for word in operands if word.startswith("of=")]
    if "remove-files" in options or (
        name == "gzip" and not {"keep", "stdout", "test", "list"} & {*options}
    ):
        return [(MOVE, path) for path in operands]
    unpacked_to = (
        options.get("directory") if name == "unzip" or "extract" in options else None
    )
    return [
        (WRITE, path)
        for path in (options.get("output"), options.get("output-document"), unpacked_to)
        if path
    ]


def _content(call: Call, path: str, shell: Shell) -> str:
    if call.program in ("tee", "sponge"):
        return shell.read(call.stdin)
    wipes = call.program == "dd" and {
        "if=/dev/zero",
        "if=/dev/null",
        "if=/dev/urandom",
    } & {*call.args}
    makes_file = any(
        word.startswith("count=") for word in call.args
    ) and not os.path.exists(path)
    return "" if wipes and not makes_file else UNKNOWN


def check(call: Call, shell: Shell, case: Case) -> None:
    if call.program == "find":
        from gates.shell.find import commands

        for words in filter(None, commands(call.args)):
            shell.fork().start(call.running(words))
        return
    for verb, word in _changes(call, case) if call.args else ():
        if not word:
            continue
        shell.budget.spend(4000)
        path = absolute(word, call.cwd)
        path = (
            real(path) if word.endswith(("/", "/.")) else path
        )  # With a slash, a link stands for its folder.
        judge(case, verb, path, partial(_content, call, path, shell))
        if verb == WRITE and call.program in (
            "cp",
            "curl",
            "wget",
            "tee",
        ):  # What `mv` writes is the only copy.
            case.note_written(path)
        elif verb == WRITE:
            case.made.discard(path)
        elif (
            verb == DELETE
            and word.startswith("..")
            and case.places.is_neighbour(real(path), real(call.cwd))
        ):
            case.refuse("delete-outside", path)
