"""Turns what a coding agent's file tools do into changes to paths."""

import os

from gates.guard.actions import Delete, Edit, FileAction, Move, Write
from gates.guard.inspection import Inspection
from gates.guard.path_rules import check_change
from gates.guard.path_rules.change import DELETE, MOVE, TOOL_WRITE, PathChange
from gates.guard.places import text_of
from gates.shell.calls import UNKNOWN, absolute


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")


def _edited(path: str, edit: Edit) -> str:
    text = _with_line_feeds(text_of(path) or "")
    for replacement in edit.replacements:
        old, new = map(_with_line_feeds, (replacement.old, replacement.new))
        if not old or not text:
            text += new
        elif old in text:
            text = text.replace(old, new, -1 if replacement.everywhere else 1)
        else:  # Some tools then look for text that is only similar.
            return new + UNKNOWN
    return text


def _located(path: str, cwd: str) -> str:
    path = path.replace(UNKNOWN, "").encode(errors="replace").decode()
    return absolute(os.path.expanduser(path), cwd)


def check_file_action(action: FileAction, cwd: str, inspection: Inspection) -> None:
    path = _located(action.path, cwd)
    if isinstance(action, Write):
        text = UNKNOWN if action.text is None else action.text
        check_change(PathChange(TOOL_WRITE, path, lambda: text), inspection)
    elif isinstance(action, Edit):
        change = PathChange(TOOL_WRITE, path, lambda: _edited(path, action))
        check_change(change, inspection)
    elif isinstance(action, Move):
        check_change(PathChange(MOVE, path), inspection)
        check_change(PathChange(TOOL_WRITE, _located(action.target, cwd)), inspection)
    elif isinstance(action, Delete):
        check_change(PathChange(DELETE, path), inspection)
    elif inspection.places.is_key(path) or inspection.places.holds_keys(path):
        inspection.report("keys", path)
