"""Reads the `*** Begin Patch` text with which several coding agents edit files."""

from gates.guard.actions import Delete, Edit, FileAction, Move, Replacement, Write

_ADD = "*** Add File:"
_UPDATE = "*** Update File:"
_DELETE = "*** Delete File:"
_MOVE = "*** Move to:"


def _sections(patch: str) -> list[tuple[str, str, list[str]]]:
    """Each file's header, path and lines. The tools accept an indented header."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        header, colon, path = line.strip().partition(":")
        if header + colon in (_ADD, _UPDATE, _DELETE):
            sections.append((header + colon, path.strip(), []))
        elif sections:
            sections[-1][2].append(line)
    return sections


def _lines_marked(lines: list[str], marks: tuple[str, ...]) -> str:
    return "\n".join(line[1:] for line in lines if line[:1] in marks)


def _replacements(lines: list[str]) -> list[Replacement]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("*** End Patch"):
            break
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("***"):
            hunks[-1].append(line or " ")
    return [
        Replacement(_lines_marked(hunk, (" ", "-")), _lines_marked(hunk, (" ", "+")))
        for hunk in hunks
        if hunk
    ]


def _update(path: str, lines: list[str]) -> list[FileAction]:
    actions: list[FileAction] = [Edit(path, _replacements(lines))]
    for line in lines:
        if line.strip().startswith(_MOVE):
            actions.append(Move(path, line.strip().removeprefix(_MOVE).strip()))
    return actions


def patch_actions(patch: str) -> list[FileAction]:
    actions: list[FileAction] = []
    for header, path, lines in _sections(patch):
        if header == _ADD:
            actions.append(Write(path, _lines_marked(lines, ("+",)) + "\n"))
        elif header == _DELETE:
            actions.append(Delete(path))
        else:
            actions += _update(path, lines)
    return actions
