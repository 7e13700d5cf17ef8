"""Which lines differ between texts that are in no tree, as git sees it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from gates.repo.git import Repo
from gates.repo.scratch import scratch_folder

# Spelled out, so that none of the user's settings has a say.
_DIFF = (
    *("diff", "--no-index", "-U0", "--inter-hunk-context=0", "--text", "--no-renames"),
    *("--diff-algorithm=myers", "--indent-heuristic", "--no-ext-diff", "--no-textconv"),
    *("--no-color", "--src-prefix=a/", "--dst-prefix=b/", f"-O{os.devnull}"),
)
_HEADER = rb"(?m)^diff --git a/old/(\d+) |^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class LineEdit(NamedTuple):
    """Lines count from 0."""

    removed: slice
    added: slice


def _lines(first: bytes, length: bytes | None) -> slice:
    start, size = int(first), int(length or 1)
    if size == 0:
        return slice(start, start)
    return slice(start - 1, start - 1 + size)


def _write_numbered(folder: str, texts: Sequence[bytes]) -> None:
    os.mkdir(folder)
    for number, text in enumerate(texts):
        with open(os.path.join(folder, str(number)), "wb") as file:
            file.write(text)


def line_edits(
    repo: Repo, olds: Sequence[bytes], news: Sequence[bytes]
) -> list[list[LineEdit]]:
    """For each pair of texts, from one run of git."""
    with scratch_folder(repo) as folder:
        _write_numbered(os.path.join(folder, "old"), olds)
        _write_numbered(os.path.join(folder, "new"), news)
        args = ("-C", folder, *_DIFF, "old", "new")
        patch = repo.run(*args, env={"GIT_DIFF_OPTS": ""}, ok=(0, 1))
    edits: list[list[LineEdit]] = [[] for _ in olds]
    number = 0
    for found in re.finditer(_HEADER, patch):
        if found[1]:
            number = int(found[1])
        else:
            removed, added = _lines(found[2], found[3]), _lines(found[4], found[5])
            edits[number].append(LineEdit(removed, added))
    return edits
