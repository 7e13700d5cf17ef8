"""A diff cut into files, with those set apart that nobody reads line by line."""

import codecs
import os
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from gates.change.change import NOT_REVIEWS
from gates.change.kind_names import LOCKS
from gates.repo import trees
from gates.repo.git import Repo
from gates.system.errors import UsageError
from gates.system.files import MB
from gates.system.globs import matcher

SIZE_LIMIT = 32 * MB
BINARY, LOCK, GENERATED = "binary", "lock file", "generated"
_GENERATED_NAMES = (
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
    "_pb2.py",
    "_pb2.pyi",
    "_pb2_grpc.py",
    ".pb.go",
)
_MARKER = re.compile(
    rb"(?m)^[^\w\n]{1,8}(?:@generated\b|(?i:(?:\w+ )?(?:auto-?)?generated\b.{0,120}do not edit))"
)
_HEAD = 500


class Part(NamedTuple):
    path: str
    data: bytes
    kind: str = ""  # empty for a file that is to be read


def _unquoted(name: bytes) -> str:
    return os.fsdecode(
        codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
    )


def _path(header: bytes) -> str:
    if renamed := re.search(rb"\nrename to (.*)", header):
        return _unquoted(renamed[1])
    names = header.partition(b"\n")[0].removeprefix(b"diff --git ")
    return _unquoted(names[: len(names) // 2])[2:]


def _declared_generated(repo: Repo, base: str) -> Callable[[str], bool]:
    """By the base's .gitattributes, so that a change cannot hide its own files."""
    found = repo.read(f"{base}:.gitattributes")
    text = found.data.decode("utf-8-sig", errors="replace") if found else ""
    settings = re.findall(
        r"(?m)^([^#!\s]\S*)(?<!\\)[ \t].*?(?<!\S)([-!]?)linguist-generated(=false)?",
        text,
    )
    return matcher(
        tuple("!" * bool(unset or false) + glob for glob, unset, false in settings)
    )


def _is_marked(repo: Repo, header: bytes) -> bool:
    """Adding the marker to a file that lacked it does not count."""
    ids = re.search(rb"\nindex (\w+)\.\.(\w+)", header)
    sides = (
        repo.read(side.decode())
        for side in (ids.groups() if ids else ())
        if side.strip(b"0")
    )
    return bool(ids) and all(
        side and _MARKER.search(side.data[:_HEAD]) for side in sides
    )


def parts(
    repo: Repo, old: str, new: str, base: str, paths: Collection[str]
) -> list[Part]:
    """What differs between two trees at `paths`. `base` is the tree whose attributes count."""
    patch = trees.patch(repo, old, new, "-M", "--full-index", "--", NOT_REVIEWS)
    if len(patch) > SIZE_LIMIT:
        raise UsageError(
            f"The diff is over the limit of {SIZE_LIMIT // MB} MB. Split the change, or ask a person."
        )
    declared, found = _declared_generated(repo, base), []
    for data in filter(None, re.split(rb"(?m)^(?=diff --git )", patch)):
        header = data.partition(b"\n@@ ")[0]
        if (path := _path(header)) not in paths:
            continue
        if b"\nBinary files " in header:
            kind = BINARY
        elif path.endswith((*LOCKS, "npm-shrinkwrap.json")):
            kind = LOCK
        else:
            kind = GENERATED * (
                path.endswith(_GENERATED_NAMES)
                or declared(path)
                or _is_marked(repo, header)
            )
        found.append(
            Part(path, re.sub(rb"\nindex \w+\.\.\w+.*", b"", data, count=1), kind)
        )
    return found
