"""Reads words: quotes, escapes, parameters and substitutions."""

from gates.shell.tree import Budget, Node, Parameter, Substitution, Text, Word, Words
from gates.shell.unknown import UNKNOWN

WORD_ENDS = " \t\n;&|<>()"
_NAME = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_SPECIAL_PARAMETERS = frozenset("@*#?-$!0123456789")
_LONG_TEXT = 10_000
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "-", "=", "?", "+", "#", "%")


class WordReader:
    def __init__(self, text: str, budget: Budget) -> None:
        self.text, self.budget, self.at = text, budget, 0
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
        """Where the next of `stops` is, or the end. As fast as a regular expression, with nothing to compile."""
        self.budget.spend()
        if stops not in self._marks:
            table = bytearray(256)
            for stop in stops:
                table[ord(stop)] = 1
            self._marks[stops] = (
                self.text.encode("ascii", "replace").translate(table) + b"\1"
            )
        return self._marks[stops].find(1, min(start, len(self.text)))

    def until(self, stops: str) -> str:
        start, self.at = self.at, self.find(stops, self.at)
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
            last = (
                word[-1].text[-1:]
                if word and isinstance(word[-1], Text) and not word[-1].quoted
                else ""
            )
            if self.take("<(", ">("):
                word.append(
                    Substitution(self.substitution(), quoted=True, as_file=True)
                )
            elif last == "=" and self.take("("):
                word.append(self._array())
            elif last and last in "?*+@!" and self.take("("):
                word[-1:] = self._extended_glob(word[-1])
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
            word += (
                self._escape(quoted, ends)
                if char == "\\"
                else self._special(char, quoted)
            )

    def _escape(self, quoted: bool, ends: str) -> Word:
        char = self.peek()
        self.at += len(char)
        if char == "\n":
            return []
        return [
            Text(
                char if char and (not quoted or char in "\\$`" + ends) else "\\" + char,
                True,
            )
        ]

    def _special(self, char: str, quoted: bool) -> Word:
        if char == "$":
            return self._dollar(quoted)
        if char == "`":
            source = (
                self._raw("`")
                .replace("\\\\", UNKNOWN * 2)
                .replace("\\`", "`")
                .replace("\\$", "$")
            )
            source = source.replace('\\"', '"') if quoted else source
            return [
                Substitution(self.script(source.replace(UNKNOWN * 2, "\\")), quoted)
            ]
        word: Word = (
            [Text(self.until("'"), True)]
            if char == "'"
            else self.parts('"', True) or [Text("", True)]
        )
        self.take(char)
        return word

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
        name = (
            self.take(self.peek())
            if self.peek() in _SPECIAL_PARAMETERS
            else self._name()
        )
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
        inside, self.at = self.text[self.at + 2 : end], end + 2
        return Words([self.quoted_text(inside)])

    def quoted_text(self, text: str) -> Word:
        """Text in which only `$`, backticks and backslashes mean anything."""
        self.budget.spend(len(text))
        with self.budget:
            reader = type(self)(text, self.budget)
            return (
                reader.parts("", quoted=True)
                if len(text) < _LONG_TEXT
                else reader._only_substitutions()
            )

    def _only_substitutions(self) -> Word:
        """In a long heredoc, variables and escapes stay as typed, so that its length alone costs next to nothing."""
        marked = (
            self.text.replace("\\\\", "  ")
            .replace("\\$", "  ")
            .replace("\\`", "  ")
            .replace("$(", "`(")
        )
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

    def _extended_glob(self, before: Text | Parameter | Substitution | Words) -> Word:
        """`!(a|b)` is nearly `*`. What the other forms match is left open."""
        assert isinstance(before, Text)
        end = self._closing(self.at)
        inside, self.at = (
            self.quoted_text(self.text[self.at : end]),
            min(end + 1, len(self.text)),
        )
        return [
            Text(before.text[:-1], False),
            Text("*", False) if before.text[-1] == "!" else Words([inside]),
        ]


def literal(word: Word) -> str:
    """The text of a word that has no quotes or expansions. Otherwise empty."""
    return (
        word[0].text
        if len(word) == 1 and isinstance(word[0], Text) and not word[0].quoted
        else ""
    )


def unescape(text: str) -> str:
    """Backslash escapes as `$'...'` and printf read them. A NUL, which separates names, becomes a new line."""
    if "\\" not in text:
        return text
    import re

    def meaning(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567" or len(code) > 1:
            number = int(code, 8) if code.isdigit() else int(code[1:], 16)
            return chr(min(number, 0x10FFFF) or 10).encode(errors="replace").decode()
        return dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True)).get(
            code, match[0]
        )

    return re.sub(
        r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|.)",
        meaning,
        text,
    )
