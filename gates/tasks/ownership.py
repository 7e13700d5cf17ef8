"""A task's write ownership: globs from the top of the work tree, where a folder covers all that is in it."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from gates.system.globs import matcher

MAX_LENGTH, MAX_STARS = 300, 6


def clean_globs(word: str) -> Iterator[str]:
    """One for each choice in `{a,b}`. Raises ValueError, saying what to write instead."""
    if len(word) > MAX_LENGTH or len(re.findall(r"\*+", word)) > MAX_STARS:
        raise ValueError(
            f"is over the limit of {MAX_LENGTH} characters or {MAX_STARS} wildcards. Name its folder."
        )
    if word.startswith("!") or word.count("{") > 2:
        raise ValueError(
            "uses ! or more than two { }, which globs here lack. List each path that the task owns."
        )
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", word):
        for choice in braces[1].split(","):
            yield from clean_globs(
                word[: braces.start()] + choice.strip() + word[braces.end() :]
            )
        return
    word = re.sub(
        r"(?::L?\d|#L\d|::)[^/]*$", "", word
    )  # a place in the file: `a.py:12-40`, `a.py::test_b`
    word = (
        re.sub(r"\\(?=[_*\[\]])", "", word) if "/" in word else word.replace("\\", "/")
    )  # Markdown's; Windows'
    parts = [part for part in word.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise ValueError("uses `..`. Write it from the top of the work tree.")
    anywhere = (
        "/" not in word and parts[:1] != ["**"] and "*" in word
    )  # `*.md`, as in .gitignore
    yield "/".join(
        ["**"] * anywhere + parts + ["**"] * (word.endswith("/") or not parts)
    )


def covers(globs: Sequence[str]) -> Callable[[str], bool]:
    """Brackets are letters, as in `app/[id]/`."""
    return matcher(tuple("/" + re.sub(r"[\[\]]", r"\\\g<0>", glob) for glob in globs))


@functools.lru_cache(1 << 16)
def _names_meet(one: str, other: str) -> bool:
    """With wildcards, only the text before the first and after the last can tell two names apart."""
    a, b = re.split(r"[*?]", one), re.split(r"[*?]", other)
    if len(a) == len(b) == 1:
        return one == other
    return (a[0].startswith(b[0]) or b[0].startswith(a[0])) and (
        a[-1].endswith(b[-1]) or b[-1].endswith(a[-1])
    )


def _paths_meet(one: list[str], other: list[str]) -> bool:
    for a, b in zip(one, other, strict=False):
        if "**" in (a, b):  # From here on, only two file names can tell them apart.
            return not ("." in one[-1][1:] and "." in other[-1][1:]) or _names_meet(
                one[-1], other[-1]
            )
        if not _names_meet(a, b):
            return False
    return True


def overlap(globs: Iterable[str], others: Iterable[str]) -> bool:
    """Whether some path might belong to both, even on a file system that ignores case. In doubt, it might."""
    mine, theirs = (
        [glob.lower().split("/") for glob in group] for group in (globs, others)
    )
    return any(_paths_meet(one, other) for one in mine for other in theirs)
