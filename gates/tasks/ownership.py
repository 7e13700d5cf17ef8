"""A task's write ownership: globs from the top, where a folder covers all in it."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from gates.system.globs import matcher

MAX_LENGTH = 300
MAX_STARS = 6
EVERYTHING = "**"
_PLACE_IN_FILE = r"(?::L?\d|#L\d|::)[^/]*$"  # `a.py:12-40`, `a.py::test_b`


def _check(word: str) -> None:
    if len(word) > MAX_LENGTH or len(re.findall(r"\*+", word)) > MAX_STARS:
        raise ValueError(
            f"is over the limit of {MAX_LENGTH} characters or {MAX_STARS} wildcards. "
            "Name its folder."
        )
    if word.startswith("!") or word.count("{") > 2:
        raise ValueError(
            "uses ! or more than two { }, which globs here lack. "
            "List each path that the task owns."
        )


def _clean_glob(word: str) -> str:
    word = re.sub(_PLACE_IN_FILE, "", word)
    if "/" in word:
        word = re.sub(r"\\(?=[_*\[\]])", "", word)  # Markdown's escapes
    else:
        word = word.replace("\\", "/")  # a Windows path
    parts = [part for part in word.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise ValueError("uses `..`. Write it from the top of the work tree.")
    if word.endswith("/") or not parts:
        parts.append("**")
    elif "/" not in word and "*" in word and word != "**":  # `*.md`, as in .gitignore
        parts.insert(0, "**")
    return "/".join(parts)


def clean_globs(word: str) -> Iterator[str]:
    """One for each choice in `{a,b}`. Raises ValueError, saying what to write."""
    _check(word)
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", word)
    if not braces:
        yield _clean_glob(word)
        return
    before, after = word[: braces.start()], word[braces.end() :]
    for choice in braces[1].split(","):
        yield from clean_globs(before + choice.strip() + after)


def covers(globs: Sequence[str]) -> Callable[[str], bool]:
    """Brackets are letters, as in `app/[id]/`."""
    return matcher(tuple("/" + re.sub(r"[\[\]]", r"\\\g<0>", glob) for glob in globs))


@functools.lru_cache(1 << 16)
def _names_meet(one: str, other: str) -> bool:
    """Only the text before the first wildcard and after the last tells names apart."""
    a, b = re.split(r"[*?]", one), re.split(r"[*?]", other)
    if len(a) == 1 and len(b) == 1:
        return one == other
    starts_meet = a[0].startswith(b[0]) or b[0].startswith(a[0])
    ends_meet = a[-1].endswith(b[-1]) or b[-1].endswith(a[-1])
    return starts_meet and ends_meet


def _paths_meet(one: list[str], other: list[str]) -> bool:
    for a, b in zip(one, other, strict=False):
        if "**" in (a, b):  # From here on, only two file names can tell them apart.
            both_are_files = "." in one[-1][1:] and "." in other[-1][1:]
            return not both_are_files or _names_meet(one[-1], other[-1])
        if not _names_meet(a, b):
            return False
    return True


def overlap(globs: Iterable[str], others: Iterable[str]) -> bool:
    """Whether a path might belong to both, even if case is ignored. In doubt, yes."""
    mine = [glob.lower().split("/") for glob in globs]
    theirs = [glob.lower().split("/") for glob in others]
    return any(_paths_meet(one, other) for one in mine for other in theirs)
