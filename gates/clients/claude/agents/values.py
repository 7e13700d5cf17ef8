"""What both readers of frontmatter share: plain values, and their errors."""

import re
from typing import Any

_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}


class Unloadable(Exception):
    """Why Claude Code skips the file, and what to do about it."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


class OverLimit(Unloadable):
    """A limit of ours: the client may load the file, but nobody has checked it."""


def typed(word: str) -> Any:
    """An unquoted value in YAML 1.2, where `yes` and dates are text."""
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if re.fullmatch(r"[-+]?[0-9]{1,18}", word):
        return int(word)
    if re.fullmatch(r"[-+]?0(x[0-9a-fA-F]{1,99}|o[0-7]{1,99})", word):
        return int(word, 0)
    if re.fullmatch(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)", word):
        return float(word.replace(".", ""))
    return float(word) if _FLOAT.fullmatch(word) else word
