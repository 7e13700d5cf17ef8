"""A task's write ownership: globs from the top of the work tree, where a folder covers all that is in it."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence

from gates.core.policy import matcher

MAX_LENGTH, MAX_STARS = 300, 6


def clean_glob(word: str) -> str:
    """Raises ValueError, saying what to write instead."""
    word = re.sub(r"\\(?=[_*\[\]])", "", word) if "/" in word else word  # Markdown's escapes, else Windows' separators
    parts = [part for part in word.replace("\\", "/").split("/") if part not in ("", ".")]
    if len(word) > MAX_LENGTH or len(re.findall(r"\*+", word)) > MAX_STARS:
        raise ValueError(f"is over the limit of {MAX_LENGTH} characters or {MAX_STARS} wildcards. Name its folder")
    if word.startswith("!") or "{" in word:
        raise ValueError("uses ! or { }, which globs here lack. List each path that the task owns")
    if ".." in parts:
        raise ValueError("uses `..`. Write it from the top of the work tree")
    anywhere = "/" not in word and parts[:1] != ["**"] and "*" in word  # `*.md`, as in .gitignore
    return "/".join(["**"] * anywhere + parts + ["**"] * (word.endswith(("/", "\\")) or not parts))


def covers(globs: Sequence[str]) -> Callable[[str], bool]:
    """Brackets are letters, as in `app/[id]/`."""
    return matcher(tuple("/" + re.sub(r"[\[\]]", r"\\\g<0>", glob) for glob in globs))


def _meet(one: Sequence[str], other: Sequence[str], star: str, fit: Callable[[str, str], bool]) -> set[tuple[int, int]]:
    """The pairs of positions that the two patterns can reach by reading the same text."""
    reached, stack = {(0, 0)}, [(0, 0)]
    while stack:
        i, j = stack.pop()
        a, b = one[i] if i < len(one) else "", other[j] if j < len(other) else ""
        if star in (a, b):
            steps = [(i + bool(a), j), (i, j + bool(b))]
        else:
            steps = [(i + 1, j + 1)] if a and b and fit(a, b) else []
        stack += [step for step in steps if step not in reached]
        reached.update(steps)
    return reached


@functools.lru_cache(1 << 16)
def _names_meet(one: str, other: str) -> bool:
    return (len(one), len(other)) in _meet(one, other, "*", lambda a, b: a == b or "?" in (a, b))


def _with_contents(parts: list[str], other: list[str]) -> list[str]:
    """A name may be a folder's. But `**/*.py` is not taken to reach into a folder called `notes.md`."""
    reaching = other if "*" in parts[-1] else other[: len(parts)]
    return parts if "." in parts[-1][1:] and "**" in reaching else [*parts, "**"]


def _globs_meet(one: str, other: str) -> bool:
    a, b = one.split("/"), other.split("/")
    a, b = _with_contents(a, b), _with_contents(b, a)
    return (len(a), len(b)) in _meet(a, b, "**", _names_meet)


@functools.cache
def _folded(glob: str) -> tuple[str, str]:
    """In lower case, as some file systems read it; and the text that every match starts with."""
    return glob.lower(), re.split(r"/?[*?]", glob.lower())[0]


def overlap(globs: Iterable[str], others: Iterable[str]) -> bool:
    """Whether some path could belong to both."""
    theirs = list(map(_folded, others))
    return any(
        _globs_meet(one, other)
        for one, start in map(_folded, globs)
        for other, its_start in theirs
        if start.startswith(its_start) or its_start.startswith(start)
    )
