"""What people write after `Write ownership` and `Depends on`."""

import re
from collections.abc import Iterator, Mapping

NOUN = "(?:task|step|phase|stage|part|milestone)"
_NOTHING = re.compile(r"|none|nothing|n-?a|no-dependencies|read-only")
_ALL_ABOVE = re.compile(
    r"(?:all|every|everything)"
    rf"(?:-(?:of|the|previous|prior|preceding|earlier|above|{NOUN}s?))*"
)
_FILLERS = (
    "and|after|both|must|be|is|are|being|done|merged|complete|completed|finished|first"
)
_REMARK = r" (?:[-\u2013\u2014]|--) |: "
_VERB = r"(?i)^\W*(?:create|modify|edit|add|delete|tests?)\**:\** "
_RANGE_SIGN = rf"(?<=\d)(?: ?\u2013 ?| (?:to|through) (?:{NOUN} )?| - )(?=[a-z]?\d)"


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def bare(text: str) -> str:
    """Without emphasis, tick boxes and the targets of links."""
    return re.sub(r"\*\*|__|~~|`|\[[ xX]\] |(?<=\])\([^()]*\)", "", text).strip(" *_")


def _without_parentheses(text: str) -> str:
    return re.sub(r"(?<![^ ])\([^()]*\)(?!/)", "", text)


def _names_no_path(text: str) -> bool:
    is_glob = text.strip() == "." or re.search(r"[*/]", text.lower().replace("n/a", ""))
    return not is_glob and _NOTHING.fullmatch(slug(text)) is not None


def _without_bold(word: str) -> str:
    """But for the stars of a glob."""
    return re.sub(r"^\*\*([^/*].*[^/*]|\w.*/)\*\*$", r"\1", word)


def paths_in(text: str) -> list[str]:
    """The code spans; else the words, less a leading `Modify:` and a closing remark."""
    text = _without_parentheses(text)
    quoted = re.findall(r"`([^`]+)`", text)
    if quoted:
        return quoted
    text = re.sub(_VERB, "", text)
    text = re.split(rf"{_REMARK}|(?:^| )# ", text)[0]
    if _names_no_path(text):
        return []
    text = re.sub(r"(?<=[\w/*])\.$", "", text)
    words = re.findall(r"(?:\{[^{}]*\}|[^,; \"'\u201c\u201d])+", text)
    return [_without_bold(word) for word in words if word != "and"]


def _tasks_in_word(word: str, order: list[str]) -> list[str]:
    """From `2`, `task-2` or `2-4`. A filler gives none, and an unknown word itself."""
    if word not in order:
        word = re.sub(rf"^{NOUN}s?[-_]?(?=\d|$)|^task-|^({_FILLERS})$", "", word)
    if not word:
        return []
    first, _, last = word.partition("-")
    if word not in order and first in order and last in order:
        return order[order.index(first) : order.index(last) + 1] or [word]
    return [word]


def tasks_in(text: str, names: Mapping[str, str], own: str) -> Iterator[str]:
    """Keys of `names`, or unknown words, from `Tasks 1, 2 and 4-6 (why)`.

    `names` starts with the ids, in the plan's order.
    """
    order = list(names)
    text = _without_parentheses(bare(text)).lower()
    text = re.sub(_RANGE_SIGN, "-", text)
    text = re.sub(r"^none[,;.] .*", "", text)
    for clause in re.split(r"[,;]", text):
        part = re.split(_REMARK, clause)[0]
        if slug(part) in names:
            yield slug(part)
        elif _ALL_ABOVE.fullmatch(slug(part)):
            yield from order[: order.index(own.lower())]
        elif not _NOTHING.fullmatch(slug(part)):
            for word in re.findall(r"[^\W_]+(?:[._-][^\W_]+)*", part):
                yield from _tasks_in_word(word, order)
