"""What people write after `Write ownership` and `Depends on`."""

import re
from collections.abc import Iterator, Mapping

NOUN = "(?:task|step|phase|stage|part|milestone)"
_NOTHING = re.compile(r"|none|nothing|n-?a|no-dependencies|read-only")
_ALL_ABOVE = re.compile(
    rf"(?:all|every|everything)(?:-(?:of|the|previous|prior|preceding|earlier|above|{NOUN}s?))*"
)
_FILLERS = (
    "and|after|both|must|be|is|are|being|done|merged|complete|completed|finished|first"
)
_REMARK = r" (?:[-\u2013\u2014]|--) |: "


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def bare(text: str) -> str:
    """Without emphasis, tick boxes and the targets of links."""
    return re.sub(r"\*\*|__|~~|`|\[[ xX]\] |(?<=\])\([^()]*\)", "", text).strip(" *_")


def _without_parentheses(text: str) -> str:
    return re.sub(r"(?<![^ ])\([^()]*\)(?!/)", "", text)


def paths_in(text: str) -> list[str]:
    """The code spans; else the words, without a leading `Modify:` or a remark after them."""
    text = _without_parentheses(text)
    if quoted := re.findall(r"`([^`]+)`", text):
        return quoted
    text = re.sub(r"(?i)^\W*(?:create|modify|edit|add|delete|tests?)\**:\** ", "", text)
    text = re.split(rf"{_REMARK}|(?:^| )# ", text)[0]
    if (
        _NOTHING.fullmatch(slug(text))
        and text.strip() != "."
        and not {*"*/"} & {*text.lower().replace("n/a", "")}
    ):
        return []
    words = re.findall(
        r"(?:\{[^{}]*\}|[^,; \"'\u201c\u201d])+", re.sub(r"(?<=[\w/*])\.$", "", text)
    )
    return [
        re.sub(r"^\*\*([^/*].*[^/*]|\w.*/)\*\*$", r"\1", word)
        for word in words
        if word != "and"
    ]


def tasks_in(text: str, names: Mapping[str, str], own: str) -> Iterator[str]:
    """Keys of `names`, or unknown words, from `Tasks 1, 2 and 4-6 (why)`. `names` starts with the ids, in order."""
    text = _without_parentheses(bare(text)).lower()
    text = re.sub(
        rf"(?<=\d)(?: ?\u2013 ?| (?:to|through) (?:{NOUN} )?| - )(?=[a-z]?\d)",
        "-",
        text,
    )
    order, text = list(names), re.sub(r"^none[,;.] .*", "", text)
    for part in (re.split(_REMARK, part)[0] for part in re.split(r"[,;]", text)):
        if slug(part) in names:
            yield slug(part)
        elif _ALL_ABOVE.fullmatch(slug(part)):
            yield from order[: order.index(own.lower())]
        elif not _NOTHING.fullmatch(slug(part)):
            for word in re.findall(r"[^\W_]+(?:[._-][^\W_]+)*", part):
                word = (
                    word
                    if word in names
                    else re.sub(
                        rf"^{NOUN}s?[-_]?(?=\d|$)|^task-|^({_FILLERS})$", "", word
                    )
                )
                first, _, last = word.partition("-")
                span = (
                    order[order.index(first) : order.index(last) + 1]
                    if first in names and last in names
                    else []
                )
                yield from filter(None, [word] if word in names else span or [word])
