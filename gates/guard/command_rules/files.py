"""Which paths the usual file programs delete, move or write."""

import os

from gates.guard.command_rules import PATH_COST, check_overwritten
from gates.guard.inspection import Inspection
from gates.guard.path_rules import check_change, note_new_file
from gates.guard.path_rules.change import DELETE, DISABLE, EDIT, MOVE, WRITE, PathChange
from gates.guard.places import PROJECT, SYSTEM_FOLDERS, real
from gates.repo.argv import parse
from gates.shell.calls import UNKNOWN, Call, absolute
from gates.shell.walk import Shell

_COPY = "target-directory/t= no-target-directory/T suffix/S= "
# The options that matter here, and those whose value could be taken for a path.
_GRAMMARS = {
    **dict.fromkeys(("cp", "mv"), _COPY),
    **dict.fromkeys(("sed", "gsed"), "in-place/i? expression/e= file/f="),
    **dict.fromkeys(("awk", "gawk"), "include/i= assign/v= field-separator/F= file/f="),
    "ln": _COPY + "no-dereference/n",
    "install": _COPY + "mode/m= owner/o= group/g= directory/d",
    "rsync": "dry-run/n rsh/e= exclude= include= filter/f= exclude-from= include-from= "
    "files-from= link-dest= delete",
    "shred": "iterations/n= size/s= random-source=",
    "truncate": "size/s= reference/r=",
    "touch": "reference/r= date/d= t/t=",
    "tee": "append/a",
    "perl": "in-place/i? e/e= E/E= M/M? I/I?",
    "yq": "inplace/i from-file=",
    "patch": "input/i= strip/p= output/o=",
    "curl": "output/o= header/H= data/d= request/X= user/u= write-out/w=",
    "wget": "output-document/O=",
    "tar": "extract/x directory/C= file/f= exclude= remove-files "
    "to-stdout/O keep-old-files/k skip-old-files",
    "unzip": "directory/d=",
    "gzip": "keep/k stdout/c test/t list/l",
}
_DELETERS = ("rm", "unlink", "shred", "srm", "rimraf", "trash", "trash-put")
_EDITORS = ("touch", "ed", "ex", "vi", "vim", "nvim", "nano", "patch", "chattr")
_MAKE_NEW_FILES = ("cp", "curl", "wget", "tee")  # What `mv` writes is the only copy.
_EMPTY = ("/dev/null", "/dev/zero")

TypedChange = tuple[str, str]  # A verb, and a path as typed.
Options = dict[str, str | None]


def _each(verb: str, paths: list[str]) -> list[TypedChange]:
    return [(verb, path) for path in paths]


def _copies_into(call: Call, options: Options, sources: list[str], target: str) -> bool:
    """Whether `target` is taken as a folder to put the sources in."""
    if options.get("target-directory"):
        return True
    if "no-target-directory" in options or "no-dereference" in options:
        return False
    if len(sources) > 1 or target.endswith(("/", "/hooks", ".git")):
        return True
    return os.path.isdir(absolute(target, call.cwd))


def _copies(call: Call, options: Options, operands: list[str]) -> list[TypedChange]:
    if folder := options.get("target-directory"):
        sources, target = operands, folder
    else:
        sources, target = operands[:-1], "".join(operands[-1:])
    moved = sources if call.program == "mv" else []
    if target == "/dev/null":
        return _each(DELETE, moved)
    into = _copies_into(call, options, sources, target)
    changes = _each(MOVE, moved)
    for source in sources:
        copy = f"{target}/{os.path.basename(source.rstrip('/'))}" if into else target
        changes.append((DELETE if source in _EMPTY else WRITE, copy))
    return changes


def _syncs(options: Options, operands: list[str]) -> list[TypedChange]:
    *sources, target = operands
    if "dry-run" in options or ":" in target.partition("/")[0]:
        return []
    changes = _each(MOVE, sources) if "remove-source-files" in options else []
    deletes = any(name == "del" or name.startswith("delete") for name in options)
    for source in sources:
        name = os.path.basename(source)
        copy = target if name in ("", ".") else f"{target}/{name}"
        changes.append((WRITE, copy))
        if deletes:
            changes.append((DELETE, f"{copy}/*"))
    return changes


def _stops_owner_running(mode: str) -> bool:
    if mode.isdecimal():
        return mode[-3:].zfill(3)[0] not in "57"
    stops = False
    for clause in mode.split(","):
        action = clause.lstrip("ugoa")
        whom = clause.removesuffix(action)
        if whom and "u" not in whom and "a" not in whom:
            continue
        if action.startswith("-"):
            stops |= "x" in action.lower() or "r" in action
        elif "x" in action.lower():
            stops = False
        elif action.startswith("="):
            stops = True
    return stops


def _is_permission_option(word: str) -> bool:
    """Unlike `-x`, which is a mode."""
    is_short = word.startswith("-") and not word.strip("-RfvchHLP")
    return is_short or word.startswith("--")


def _permissions(call: Call, inspection: Inspection) -> list[TypedChange]:
    options = [*filter(_is_permission_option, call.args)]
    mode, *words = [word for word in call.args if word not in options] or [""]
    if any(option == "--recursive" or "R" in option for option in options):
        places = inspection.places
        for word in words:
            path = real(absolute(word, call.cwd))
            is_vital = places.is_vital(path) or path in SYSTEM_FOLDERS
            if is_vital and places.zone(f"{path}/") != PROJECT:
                inspection.report("permissions", path)
    disables = call.program == "chmod" and _stops_owner_running(mode)
    return _each(DISABLE, words) if disables else []


def _edits_in_place(options: Options, operands: list[str]) -> list[TypedChange]:
    words = [word for word in operands if word]  # BSD's `sed -i ''`
    script_comes_first = not {"expression", "file", "e", "E"} & {*options}
    return _each(EDIT, words[1:] if script_comes_first else words)


def _outputs(name: str, options: Options) -> list[TypedChange]:
    paths = [options.get("output"), options.get("output-document")]
    if name == "unzip" or "extract" in options:
        paths.append(options.get("directory"))
    return [(WRITE, path) for path in paths if path]


def _parsed(call: Call) -> tuple[Options, list[str]]:
    args = call.args
    if call.program == "tar" and args[0].isalpha():
        args = [f"-{args[0]}", *args[1:]]
    parsed = parse(_GRAMMARS.get(call.program, ""), args)
    return dict(parsed.options), parsed.operands


def _changes(call: Call) -> list[TypedChange]:
    name = call.program
    options, operands = _parsed(call)
    if "help" in options:
        return []
    if name in _DELETERS:
        return _each(DELETE, operands)
    if name == "truncate" and not (options.get("size") or "").startswith("+"):
        return _each(DELETE, operands) + _each(WRITE, operands)
    if name in ("cp", "mv", "ln", "install") and "directory" not in options:
        return _copies(call, options, operands)
    if name == "rsync" and operands:
        return _syncs(options, operands)
    if name in ("tee", "sponge"):
        return _each(EDIT if "append" in options else WRITE, operands)
    if name in _EDITORS:
        return _each(EDIT, operands)
    if "in-place" in options or "inplace" in (*options, options.get("include")):
        return _edits_in_place(options, operands)
    if name == "dd":
        return [(WRITE, word[3:]) for word in operands if word.startswith("of=")]
    replaces = name == "gzip" and not {"keep", "stdout", "test", "list"} & {*options}
    if replaces or "remove-files" in options:
        return _each(MOVE, operands)
    return _outputs(name, options)


def _content(call: Call, path: str, shell: Shell) -> str:
    if call.program in ("tee", "sponge"):
        return shell.read(call.stdin)
    wipes = call.has("if=/dev/zero", "if=/dev/null", "if=/dev/urandom")
    has_size = any(word.startswith("count=") for word in call.args)
    makes_image = has_size and not os.path.exists(path)
    return "" if wipes and not makes_image else UNKNOWN


def _check_listing(word: str, call: Call, inspection: Inspection) -> None:
    if word.startswith(UNKNOWN):  # It may stand for one of git's listings.
        from gates.guard.command_rules.listings import check_removing

        check_removing(word, call, inspection)


def _check_unpacking(call: Call, shell: Shell, inspection: Inspection) -> None:
    """Naming members is taken to mean it."""
    options, members = _parsed(call)
    spares = {"to-stdout", "keep-old-files", "skip-old-files"} & {*options}
    if "extract" not in options or members or spares:
        return
    file = options.get("file") or "-"
    folder = absolute(options.get("directory") or ".", call.cwd)
    for maker in call.stdin if file == "-" else shell.file(file, call.cwd):
        if isinstance(maker, Call) and maker.program == "git":
            from gates.guard.command_rules.git_losses import check_unpacked_archive

            check_unpacked_archive(maker, folder, shell, inspection)


def _check_path(
    verb: str, word: str, call: Call, shell: Shell, inspection: Inspection
) -> None:
    shell.budget.spend(PATH_COST)
    path = absolute(word, call.cwd)
    if word.endswith(("/", "/.")):  # With a slash, a link stands for its folder.
        path = real(path)
    if verb == WRITE and call.program in ("tee", "sponge"):
        check_overwritten(path, call.stdin, call.cwd, inspection)
    change = PathChange(verb, path, lambda: _content(call, path, shell))
    check_change(change, inspection)
    if verb == WRITE and call.program in _MAKE_NEW_FILES:
        note_new_file(path, inspection)
    elif verb == WRITE:
        inspection.earlier.new_files.discard(path)
    elif verb == DELETE:
        _check_listing(word, call, inspection)
    climbs = verb == DELETE and word.startswith("..")
    if climbs and inspection.places.is_neighbour(real(path), real(call.cwd)):
        inspection.report("delete-outside", path)


def _check_patch_text(call: Call, shell: Shell, inspection: Inspection) -> None:
    from gates.guard.patches import patch_actions
    from gates.guard.path_rules.file_actions import check_file_action

    for action in patch_actions("".join(call.args) or shell.read(call.stdin)):
        shell.budget.spend(PATH_COST)
        check_file_action(action, call.cwd, inspection)


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    name = call.program
    changes: list[TypedChange] = []
    if name == "find":
        from gates.shell.find import commands

        for words in commands(call.args):
            shell.fork().start(call.running(words))
    elif name in ("apply_patch", "applypatch"):
        _check_patch_text(call, shell, inspection)
    elif name in ("chmod", "chown", "chgrp"):
        changes = _permissions(call, inspection)
    elif call.args:
        changes = _changes(call)
    if name == "patch" and {"-R", "--reverse"} & {*call.args, *call.short_options}:
        _check_listing(shell.read(call.stdin).strip(), call, inspection)
    if name == "tar" and call.args:
        _check_unpacking(call, shell, inspection)
    for verb, word in changes:
        if word:
            _check_path(verb, word, call, shell, inspection)
