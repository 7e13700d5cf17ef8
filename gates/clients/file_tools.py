"""A call to a file tool as the guard's actions: a client's own, or an MCP server's.

Every client and server names its tools and arguments a little differently, so this
goes by the verb in the tool's name, and knows each argument by several names.
"""

import os

from gates.clients.client import Payload
from gates.guard.actions import Action, Delete, Edit, Move, Read, Replacement, Write

_PATH = (
    "file_path",
    "filePath",
    "path",
    "notebook_path",
    "relative_path",
    "pathInProject",
    "target_file",
    "filepath",
    "filename",
    "file",
    "paths",
)
_SOURCE = ("source", "source_path", "sourcePath", "src", "from", "old_path", "oldPath")
_TARGET = (
    "destination",
    "destination_path",
    "destinationPath",
    "dest",
    "dst",
    "target",
    "to",
    "new_path",
    "newPath",
)
_TEXT = ("content", "file_text", "contents")
_OLD = ("old_string", "old_str", "oldString", "oldText", "old_text")
_NEW = ("new_string", "new_str", "newString", "newText", "new_text")
_PATCH = ("patchText", "patch", "input", "command")

_DELETING = {"delete", "remove", "rm", "unlink", "trash"}
_MOVING = {"move", "rename", "mv"}
_COPYING = {"copy", "cp"}
_REPLACING = {"write", "create", "save", "overwrite", "put"}
_ALTERING = {"edit", "replace", "append", "insert", "patch", "update", "modify"}
_READING = {"read", "view", "grep"}


def _verbs(tool: str) -> set[str]:
    """The words of a name such as `mcp__files__writeFile`, without its server's."""
    spaced = ""
    for letter in tool.rpartition("__")[2]:
        if letter.isupper() and spaced[-1:].islower():
            spaced += " "
        spaced += letter if letter.isalnum() else " "
    return set(spaced.lower().split())


def _text(arguments: Payload, names: tuple[str, ...]) -> str | None:
    for name in names:
        value = arguments.get(name)
        if isinstance(value, str):
            return value
    return None


def _paths(arguments: Payload, names: tuple[str, ...]) -> list[str]:
    found: list[object] = []
    for name in names:
        value = arguments.get(name)
        found += value if isinstance(value, list) else [value]
    return [path for path in found if isinstance(path, str) and path]


def _on_this_disk(paths: list[str], cwd: str) -> list[str]:
    """A server's paths may be those of a wiki, a bucket or another machine."""
    return [
        path
        for path in paths
        if os.path.lexists(os.path.join(cwd, os.path.expanduser(path)))
    ]


def _replacements(arguments: Payload) -> list[Replacement]:
    edits = arguments.get("edits")
    found = []
    for edit in edits if isinstance(edits, list) else [arguments]:
        old = _text(edit, _OLD) if isinstance(edit, dict) else None
        if old is None:
            return []
        flags = ("replace_all", "replaceAll", "allow_multiple")
        everywhere = any(edit.get(flag) for flag in flags)
        found.append(Replacement(old, _text(edit, _NEW) or "", everywhere))
    return found


def _change(path: str, verbs: set[str], arguments: Payload) -> Action:
    replacements = _replacements(arguments)
    if replacements:
        return Edit(path, replacements)
    is_whole = verbs & _REPLACING and arguments.get("mode") != "append"
    return Write(path, _text(arguments, _TEXT) if is_whole else None)


def _transfers(verbs: set[str], arguments: Payload, cwd: str) -> list[Action]:
    sources = _on_this_disk(_paths(arguments, _SOURCE + _PATH), cwd)
    targets = _paths(arguments, _TARGET)
    if verbs & _COPYING:
        return [Write(target) for target in targets]
    return [Move(source, target) for source in sources for target in targets]


def file_actions(tool: str, arguments: object, cwd: str) -> list[Action]:
    """Nothing for a tool that touches no file."""
    verbs = _verbs(tool)
    patch = _text(arguments, _PATCH) if isinstance(arguments, dict) else arguments
    if verbs & _ALTERING and isinstance(patch, str) and "*** " in patch:
        from gates.guard.patches import patch_actions

        return list(patch_actions(patch))
    if not isinstance(arguments, dict):
        return []
    paths = _paths(arguments, _PATH)
    if verbs & (_MOVING | _COPYING):
        return _transfers(verbs, arguments, cwd)
    if verbs & _DELETING:
        return [Delete(path) for path in _on_this_disk(paths, cwd)]
    if verbs & (_REPLACING | _ALTERING):
        return [_change(path, verbs, arguments) for path in paths]
    if verbs & _READING:
        return [Read(path) for path in paths]
    return []
