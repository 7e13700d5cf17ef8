"""Keeping other people's text as text in a terminal, log, Markdown or command."""

import re
from collections.abc import Iterable, Sequence

_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso\[)", re.MULTILINE)


def _visible(text: str, keep: str) -> str:
    if not text.isprintable():
        text = "".join(
            char if char.isprintable() or char in keep else ascii(char)[1:-1]
            for char in text
        )
    return _CI_COMMAND.sub(r"\g<0>\\", text)


def plain(text: str) -> str:
    """One line, with control characters spelled out."""
    return _visible(text, "")


def plain_lines(text: str) -> str:
    """Like `plain`, but lines and tabs stay."""
    return _visible(text.replace("\r\n", "\n"), "\n\t")


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#!@$:]|(?i:(?<=www))\.", r"\\\g<0>", plain(text))


def _shell_byte(byte: int) -> str:
    if bytes([byte]).isalnum() or byte in b" ./_-":
        return chr(byte)
    return f"\\x{byte:02x}"


def quote(word: str) -> str:
    """A shell word that is safe to print and to paste."""
    if re.fullmatch(r"[\w@%+=:,./-]+", word, re.ASCII):
        return word
    if plain(word) == word:
        return "'" + word.replace("'", "'\\''") + "'"
    escaped = "".join(map(_shell_byte, word.encode(errors="surrogateescape")))
    return f"$'{escaped}'"


def some(items: Sequence[str], most: int = 5) -> str:
    """`a, b, c and 7 more`."""
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(plain, items[:most])) + more


def count(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number} {plural or noun + 's'}"


def nearest(word: str, known: Iterable[str]) -> str:
    """` Did you mean "x"?`, or nothing."""
    import difflib

    by_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_case, n=1)
    return f' Did you mean "{plain(by_case[close[0]])}"?' if close else ""
