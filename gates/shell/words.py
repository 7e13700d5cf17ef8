"""Reads words: quotes, escapes, parameters and substitutions."""

import re

from gates.shell.calls import UNKNOWN
from gates.shell.tree import (
    Budget,
    Node,
    Parameter,
    Substitution,
    Text,
    Word,
    Words,
    unquoted_text,
)

WORD_ENDS = " \t\n;&|<>()"
_NAME = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_SPECIAL_PARAMETERS = frozenset("@*#?-$!0123456789")
_LONG_TEXT = 10_000
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "-", "=", "?", "+", "#", "%")
_ESCAPE = r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|.)"
_ESCAPED = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))


class WordReader:
    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.budget = budget
        self.at = 0
        self._marks: dict[str, bytes] = {}

    def substitution(self) -> list[Node]:
        """The commands up to the closing parenthesis."""
        raise NotImplementedError

    def script(self, text: str) -> list[Node]:
        raise NotImplementedError

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, *choices: str) -> str:
        for choice in choices:
            if self.text.startswith(choice, self.at):
                self.at += len(choice)
                return choice
        return ""

    def find(self, stops: str, start: int) -> int:
        """Where the next of `stops` is, or the end.

        This is as fast as a regular expression, with nothing to compile.
        """
        self.budget.spend()
        if stops not in self._marks:
            table = bytearray(256)
            for stop in stops:
                table[ord(stop)] = 1
            one_byte_each = self.text.encode("ascii", "replace")
            self._marks[stops] = one_byte_each.translate(table) + b"\1"
        return self._marks[stops].find(1, min(start, len(self.text)))

    def until(self, stops: str) -> str:
        start = self.at
        self.at = self.find(stops, start)
        return self.text[start : self.at]

    def skip_blanks(self) -> str:
        """Skips a comment too. Returns the next character."""
        while self.take(" ", "\t", "\\\n"):
            self.budget.spend_on_character()
        if self.peek() == "#":
            self.until("\n")
        return self.peek()

    def word(self) -> Word:
        word = self.parts(WORD_ENDS, quoted=False)
        while True:
            last = unquoted_text(word[-1])[-1:] if word else ""
            if self.take("<(", ">("):
                word.append(
                    Substitution(self.substitution(), quoted=True, as_file=True)
                )
            elif last == "=" and self.take("("):
                word.append(self._array())
            elif last in ("?", "*", "+", "@", "!") and self.take("("):
                word[-1:] = self._extended_glob(unquoted_text(word[-1]))
            else:
                return word
            word += self.parts(WORD_ENDS, quoted=False)

    def parts(self, ends: str, quoted: bool) -> Word:
        word: Word = []
        stops = ends + ("\\$`" if quoted else "\\$`'\"")
        while True:
            if text := self.until(stops):
                word.append(Text(text, quoted))
            char = self.peek()
            if char in ends:  # Also at the end of the text.
                return word
            self.at += 1
            if char == "\\":
                word += self._escape(quoted, ends)
            else:
                word += self._special(char, quoted)

    def _escape(self, quoted: bool, ends: str) -> Word:
        char = self.take(self.peek())
        if char == "\n":
            return []
        if not char or (quoted and char not in "\\$`" + ends):
            return [Text("\\" + char, True)]  # The backslash escapes nothing.
        return [Text(char, True)]

    def _special(self, char: str, quoted: bool) -> Word:
        if char == "$":
            return self._dollar(quoted)
        if char == "`":
            return [self._backticks(quoted)]
        if char == "'":
            word: Word = [Text(self.until("'"), True)]
        else:
            word = self.parts('"', quoted=True) or [Text("", True)]
        self.take(char)
        return word

    def _backticks(self, quoted: bool) -> Substitution:
        backslash = UNKNOWN * 2  # Holds its place while the other escapes go.
        source = self._raw("`").replace("\\\\", backslash)
        source = source.replace("\\`", "`").replace("\\$", "$")
        if quoted:
            source = source.replace('\\"', '"')
        return Substitution(self.script(source.replace(backslash, "\\")), quoted)

    def _raw(self, closer: str) -> str:
        """The text up to a closer that is not escaped."""
        start = self.at
        self.until(closer + "\\")
        while self.take("\\"):
            self.at += len(self.peek())
            self.until(closer + "\\")
        text = self.text[start : self.at]
        self.take(closer)
        return text

    def _dollar(self, quoted: bool) -> Word:
        if arithmetic := self.arithmetic():
            return [arithmetic]
        if self.take("("):
            return [Substitution(self.substitution(), quoted)]
        if self.take("{"):
            with self.budget:
                return [self._braced(quoted)]
        if not quoted and self.take("'"):
            return [Text(unescape(self._raw("'")), True)]
        if not quoted and self.peek() == '"':
            return []
        if self.peek() in _SPECIAL_PARAMETERS:
            return [Parameter(self.take(self.peek()), quoted)]
        name = self._name()
        return [Parameter(name, quoted) if name else Text("$", quoted)]

    def _name(self) -> str:
        start = self.at
        while self.peek() in _NAME:
            self.at += 1
            self.budget.spend_on_character()
        return self.text[start : self.at]

    def _braced(self, quoted: bool) -> Parameter | Words:
        name = self._name() or self.take("@", "*")
        index = self.parts("]}", quoted=False) if self.take("[") else []
        self.take("]")
        operator = self.take(*_OPERATORS)
        word = self.parts("}", quoted=False)
        self.take("}")
        if not name or (word and not operator) or (index and not literal(index)):
            return Words([index, word])
        return Parameter(name, quoted, literal(index), operator, word)

    def _closing(self, start: int) -> int:
        """Where the parenthesis that is open at `start` closes."""
        depth, at = 1, start - 1
        while depth and at < len(self.text):
            at = self.find("()", at + 1)
            depth += 1 if self.text.startswith("(", at) else -1
        return at

    def arithmetic(self) -> Words | None:
        """`((...))`, unless it turns out to be two subshells."""
        if not self.text.startswith("((", self.at):
            return None
        end = self._closing(self.at + 2)
        if not self.text.startswith("))", end):
            return None
        inside = self.text[self.at + 2 : end]
        self.at = end + 2
        return Words([self.quoted_text(inside)])

    def quoted_text(self, text: str) -> Word:
        """Text in which only `$`, backticks and backslashes mean anything."""
        self.budget.spend(len(text))
        with self.budget:
            reader = type(self)(text, self.budget)
            if len(text) < _LONG_TEXT:
                return reader.parts("", quoted=True)
            return reader._only_substitutions()

    def _only_substitutions(self) -> Word:
        """Leaves variables and escapes as typed, so that a long heredoc is cheap."""
        marked = self.text
        for escape in ("\\\\", "\\$", "\\`"):
            marked = marked.replace(escape, "  ")
        marked = marked.replace("$(", "`(")
        word: Word = []
        while (found := marked.find("`", self.at)) >= 0:
            word.append(Text(self.text[self.at : found], True))
            self.at = found + 1
            word += self._special(self.text[found], quoted=True)
        return [*word, Text(self.text[self.at :], True)]

    def _array(self) -> Words:
        items = []
        with self.budget:
            while self.skip_blanks() not in ("", ")"):
                if item := self.word():
                    items.append(item)
                else:
                    self.at += len(self.peek())
        self.take(")")
        return Words(items, is_array=True)

    def _extended_glob(self, before: str) -> Word:
        """`!(a|b)` is nearly `*`. What the other forms match is left open."""
        end = self._closing(self.at)
        inside = self.quoted_text(self.text[self.at : end])
        self.at = min(end + 1, len(self.text))
        if before.endswith("!"):
            return [Text(before[:-1], False), Text("*", False)]
        return [Text(before[:-1], False), Words([inside])]


def literal(word: Word) -> str:
    """The text of a word that has no quotes or expansions. Otherwise empty."""
    return unquoted_text(word[0]) if len(word) == 1 else ""


def _escaped_character(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        number = int(code, 8)
    elif len(code) > 1:
        number = int(code[1:], 16)
    else:
        return _ESCAPED.get(code, match[0])
    if number == 0:  # It separates names, as a new line does.
        return "\n"
    return chr(min(number, 0x10FFFF)).encode(errors="replace").decode()


def unescape(text: str) -> str:
    """Backslash escapes as `$'...'` and printf read them."""
    return re.sub(_ESCAPE, _escaped_character, text) if "\\" in text else text
