"""Code as a row of words, spelled so that layout and quoting make no difference.

A string is one word: `"` and its content.
"""

import functools
import re
from collections.abc import Collection, Iterator

from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.source import comments_and_strings, compiled

Words = tuple[str, ...]

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")
DOTS = frozenset([".", "::", "->", "?."])
TRUE, FALSE, NULL = "true", "false", "null"
# Stands for what a template string fills in.
PLACEHOLDER = "{...}"
_KEYWORDS = (TRUE, FALSE, NULL)

_WORD = (
    r"\n[ \t]*|\d[\w]*+(?:\.\d\w*+)?(?:(?<=\d[eE])-\d+)?|[\w$]+"
    r"|[=!]==?|[<>:]=|[-=]>|&&|\|\||::|\?\.|\S"
)
_SAME = {
    **dict.fromkeys(["True", "TRUE"], TRUE),
    **dict.fromkeys(["False", "FALSE"], FALSE),
    **dict.fromkeys(["None", "nil", "NULL", "nullptr"], NULL),
}
_STRING_PREFIXES = frozenset(["b", "br", "f", "fr", "r", "rb", "rf", "u", "$"])


def _number(word: str) -> str:
    digits = word.lower().replace("_", "")
    try:
        if digits.startswith(("0x", "0o", "0b")):
            return str(int(digits.rstrip("lu"), 0))
        digits = re.sub(r"(?:[uif]\d+|[ui]size|[dflmnu]+)$", "", digits)
        return digits if digits.isdigit() else repr(float(digits)).removesuffix(".0")
    except ValueError:
        return word


def _string(literal: str, is_template: bool) -> str:
    content = literal.lstrip("@rR#").rstrip("#")
    quotes = 3 if content[:3] in ('"""', "'''") else 1
    content = content[quotes:-quotes]
    if "\n" in content:  # Its indentation follows the code's.
        content = "\n".join(line.strip() for line in content.split("\n"))
    if is_template or (literal[0] == "`" and "${" in content and "|" not in content):
        content = re.sub(r"\$?\{[^{}]*\}", PLACEHOLDER, content)
    return '"' + content.replace("\\n", "\n").replace("\\", "")


def read_words(text: str, language: Language) -> Iterator[tuple[str, int]]:
    """Each word, with how many lines down it is. A newline comes with its indent."""
    word_pattern = compiled(_WORD)
    line = position = 0
    for literal in [*comments_and_strings(language).finditer(text), None]:
        code = text[position : literal.start() if literal else len(text)]
        found = word_pattern.findall(code)
        prefix = ""
        if literal and found and code.endswith(found[-1]) and not literal["comment"]:
            prefix = found.pop() if found[-1].lower() in _STRING_PREFIXES else ""
        for word in found:
            if word[0] == "\n":
                line += 1
            yield _number(word) if word[0].isdigit() else _SAME.get(word, word), line
        if literal is None:
            return
        if not literal["comment"]:
            yield _string(literal[0], is_template="f" in prefix or "$" in prefix), line
        line += literal[0].count("\n")
        position = literal.end()


def tidy(words: list[str]) -> Words:
    """Joins the parts of a long string, and drops trailing commas and `.class`."""
    kept: list[str] = []
    for word in words:
        if (
            is_string(word)
            and len(kept) > 1
            and kept[-1] == "+"
            and is_string(kept[-2])
        ):
            kept.pop()
        if is_string(word) and kept and is_string(kept[-1]):
            kept[-1] += word[1:]
        elif word in CLOSERS and kept and kept[-1] == ",":
            kept[-1] = word
        elif word in (TRUE, FALSE) and kept[-2:] == ["Boolean", "."]:
            kept[-2:] = [word]
        elif word == "class" and len(kept) > 1 and kept[-1] in DOTS:
            kept.pop()
        else:
            kept.append(word)
    return tuple(kept)


def words_of(text: str, language: Language) -> Words:
    return tidy([word for word, _ in read_words(text, language) if word[0] != "\n"])


def is_string(word: str) -> bool:
    return word[0] == '"'


def is_name(word: str) -> bool:
    return word[0].isalpha() or word[0] in "_$"


def is_literal(word: str) -> bool:
    return is_string(word) or word.lstrip("-")[:1].isdigit() or word in _KEYWORDS


@functools.lru_cache(maxsize=4096)
def name_parts(name: str) -> Words:
    """`assertNotEqual`, `assert_not_equal` and `ASSERT_NOT_EQUAL` are alike."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return tuple(part.lower() for part in parts) or (name,)


def closing(words: Words, opener: int) -> int:
    """The index of the bracket that closes the one at `opener`, or else the length."""
    depth = 0
    for index in range(opener, len(words)):
        if words[index] in OPENERS:
            depth += 1
        elif words[index] in CLOSERS:
            depth -= 1
            if depth == 0:
                return index
    return len(words)


def outermost(words: Words) -> Iterator[tuple[int, str]]:
    """The words outside any bracket, and each opening bracket there."""
    depth = 0
    for index, word in enumerate(words):
        if word in CLOSERS:
            depth -= 1
        elif depth <= 0:
            yield index, word
        if word in OPENERS:
            depth += 1


def find(words: Words, wanted: Collection[str]) -> int | None:
    """The index of the first of `wanted` that is outside any bracket."""
    if frozenset(wanted).isdisjoint(words):
        return None
    return next((index for index, word in outermost(words) if word in wanted), None)


def split(words: Words, separators: Collection[str] = (",",)) -> list[Words]:
    parts, start = [], 0
    for index, word in outermost(words):
        if word in separators:
            parts.append(words[start:index])
            start = index + 1
    parts.append(words[start:])
    return [part for part in parts if part]


def unwrap(words: Words) -> Words:
    """Without parentheses that only group."""
    while words[:1] == ("(",) and closing(words, 0) == len(words) - 1:
        if find(words[1:-1], (",",)) is not None:
            break
        words = words[1:-1]
    return words


def last_bracket(words: Words) -> int | None:
    """Where the bracket opens that `words` ends with."""
    if not words or words[-1] not in CLOSERS:
        return None
    openers = [index for index, word in outermost(words) if word in OPENERS]
    return openers[-1] if openers else None


def _is_constant(word: str, following: str) -> bool:
    """`Status.OK` and `Err(...)` are values. The class in `Point(1, 2)` is none."""
    if word in ("Ok", "Err", "undefined"):
        return True
    return word[0].isupper() and following not in ("(", "{", "<", ":", "=", *DOTS)


def values(words: Words) -> Words:
    """The literals and named constants, which a rename leaves alone."""
    found = []
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        following = words[index + 1] if index + 1 < len(words) else ""
        is_standard = words[index - 2 : index] == ("std", "::") and following != "("
        if word[0].isdigit() and before == "-":
            found.append(f"-{word}")
        elif is_literal(word) or _is_constant(word, following) or is_standard:
            found.append(word)
        elif before == ":" and is_name(word) and _starts_operand(words, index - 1):
            found.append(f'"{word}')  # a symbol of Ruby's
    return tuple(found)


def _starts_operand(words: Words, index: int) -> bool:
    return index == 0 or words[index - 1] in ("(", "[", ",", ":", "=>")


def names(words: Words) -> set[str]:
    return {word for word in words if is_name(word) and not is_literal(word)}


def likeness(one: set[str], other: set[str]) -> float:
    """From 0, for nothing in common, to 1."""
    return len(one & other) / len(one | other) if one or other else 0
