"""A test's text as statements, each with the statements of its blocks."""

from collections.abc import Iterator

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.outline import TooComplex
from gates.change.weakened_tests.words import (
    CLOSERS,
    OPENERS,
    Words,
    closing,
    find,
    is_name,
    read_words,
    split,
    tidy,
)

_DEEPEST = 60
_MOST_STATEMENTS = 5000
_BEFORE_BLOCK = word_set(
    ") => -> else try do finally catch loop unsafe async move | ||"
)
_CONTROL = word_set("if else for while switch match select guard defer")
_FUNCTION = word_set("func fn function fun void throws")
_COMPOUND = word_set("if elif else for while with try except finally def class")
_GOES_ON_AFTER = word_set(", . = := + - * && || == != === !== => -> \\ and or ?")
_GOES_ON_BEFORE = word_set(". ?. && || ? : + == != === !== { throws")


class Statement:
    """A block in braces leaves `{ }` in `words`, and its content in `inner`."""

    def __init__(self, words: Words, line: int, inner: "list[Statement]") -> None:
        self.words = words
        self.line = line
        self.inner = inner
        self.is_first = False  # of a block: one statement may have several blocks

    @property
    def spelling(self) -> tuple[Words, ...]:
        """With that of the statements inside."""
        return tuple(one.words for one in self.walk())

    def walk(self) -> "Iterator[Statement]":
        yield self
        for statement in self.inner:
            yield from statement.walk()


class _Parser:
    def __init__(self, text: str, first_line: int, language: Language) -> None:
        found = list(read_words(text, language))
        self.words = [word for word, _ in found]
        self.lines = [first_line + line for _, line in found]
        self.language = language
        self.at = 0

    def next_word(self, start: int) -> str:
        """Past any newlines. Empty at the end."""
        for index in range(start, len(self.words)):
            if self.words[index][0] != "\n":
                return self.words[index]
        return ""

    def skip_newlines(self) -> int | None:
        """Gives the indent of the last."""
        indent = None
        while self.at < len(self.words) and self.words[self.at][0] == "\n":
            indent = len(self.words[self.at]) - 1
            self.at += 1
        return indent

    def goes_on(self, words: list[str]) -> bool:
        """Whether the statement goes on over the newline before the next word."""
        return words[-1] in _GOES_ON_AFTER or self.next_word(self.at) in _GOES_ON_BEFORE


class _BraceParser(_Parser):
    def block(self, depth: int = 0) -> list[Statement]:
        if depth > _DEEPEST:
            raise TooComplex
        statements = []
        while self.at < len(self.words):
            word = self.words[self.at]
            if word == "}" and depth:
                self.at += 1
                break
            if word[0] == "\n" or word in (";", ",") or word in CLOSERS:
                self.at += 1
            else:
                statements.append(_with_unbraced_body(self._statement(depth)))
                statements[0].is_first = True
        return statements

    def _statement(self, depth: int) -> Statement:
        line = self.lines[self.at]
        words: list[str] = []
        inner: list[Statement] = []
        # For the statement and each open bracket in it, the keyword that wants a block.
        waiting = [""]
        while self.at < len(self.words):
            word = self.words[self.at]
            if len(waiting) == 1 and self._ends_before(word, words, waiting[0]):
                break
            if word[0] == "\n":
                self.skip_newlines()
                continue
            self.at += 1
            if word == "{" and self._opens_block(words, waiting[-1]):
                inner += self.block(depth + 1)
                words += ["{", "}"]
                is_whole = len(waiting) == 1 and words[0] in _CONTROL | {"try", "catch"}
                if is_whole:
                    break
                waiting[-1] = ""
                continue
            words.append(word)
            if word in OPENERS:
                waiting.append("")
                if len(waiting) > _DEEPEST:
                    raise TooComplex
            elif word in CLOSERS:
                waiting.pop()
            elif word in _CONTROL or word in _FUNCTION:
                waiting[-1] = word
        return Statement(tidy(words), line, inner)

    def _ends_before(self, word: str, words: list[str], keyword: str) -> bool:
        if word == ";":  # Go has `if a := b(); a {`.
            return not (keyword and self.language.name == "go")
        if word[0] == "\n":
            self.skip_newlines()
            is_head = words[0] in ("if", "for", "while") and words[-1] == ")"
            if is_head or self.goes_on(words):
                self.at -= 1
                return False
            return True
        return word in CLOSERS

    def _opens_block(self, words: list[str], keyword: str) -> bool:
        """As against an object, a struct or an array."""
        if not words or words[-1] in _BEFORE_BLOCK:
            return True
        if words[-1] in ("struct", "interface"):
            return False
        if keyword in _CONTROL:
            return self._after_braces() not in ("{", "=", ";", ".")
        if keyword:
            return True
        return self.language.trailing_blocks and (
            is_name(words[-1]) or words[-1] == ">"
        )

    def _after_braces(self) -> str:
        depth = 1
        for index in range(self.at, len(self.words) - 1):
            if self.words[index] == "{":
                depth += 1
            elif self.words[index] == "}":
                depth -= 1
                if depth == 0:
                    return self.words[index + 1]
        return ""


def _with_unbraced_body(statement: Statement) -> Statement:
    """`if (a) return` is read as `if (a) { return }`."""
    words = statement.words
    if words[0] not in ("if", "for", "while") or words[1:2] != ("(",):
        return statement
    body = words[closing(words, 1) + 1 :]
    if not body or not is_name(body[0]) or body[0] == "in":
        return statement
    inner = Statement(body, statement.line, statement.inner)
    return Statement((*words[: -len(body)], "{", "}"), statement.line, [inner])


class _IndentParser(_Parser):
    def block(self) -> list[Statement]:
        top: list[Statement] = []
        open_blocks = [(-1, top)]
        while True:
            indent = self.skip_newlines() or 0
            if self.at >= len(self.words):
                return top
            line = self.lines[self.at]
            words = self._logical_line(indent)
            while open_blocks[-1][0] >= indent:
                open_blocks.pop()
            if len(open_blocks) > _DEEPEST:
                raise TooComplex
            siblings = open_blocks[-1][1]
            if words[0] == "end" and siblings:  # `end.to raise_error`
                siblings[-1].words += words[1:]
                continue
            siblings += self._on_one_line(words, line)
            open_blocks.append((indent, siblings[-1].inner))

    def _logical_line(self, indent: int) -> Words:
        words: list[str] = []
        depth = 0
        while self.at < len(self.words):
            word = self.words[self.at]
            if word[0] == "\n":
                next_indent = self.skip_newlines() or 0
                if not self._continues(words, depth, next_indent > indent):
                    self.at -= 1
                    break
                continue
            self.at += 1
            if word in OPENERS:
                depth += 1
            elif word in CLOSERS:
                depth -= 1
            if depth > _DEEPEST:
                raise TooComplex
            words.append(word)
        return tidy([word for word in words if word != "\\"]) or ("pass",)

    def _continues(self, words: list[str], depth: int, is_deeper: bool) -> bool:
        if not self.language.bare_calls:
            return depth > 0 or words[-1] == "\\"
        # A heredoc may have swallowed the closing bracket.
        if depth > 0:
            return is_deeper or self.next_word(self.at) in CLOSERS
        is_open = words[-1] in _GOES_ON_AFTER and words[-1] != "?"
        return is_open or self.next_word(self.at) == "."

    def _on_one_line(self, words: Words, line: int) -> list[Statement]:
        """Takes apart `if a: return`, `return if a` and `a; b`."""
        if self.language.bare_calls:
            at = find(words, ("if", "unless", "rescue"))
            if at and words[at] == "rescue":
                body = [Statement(words[:at], line, [])]
                return [
                    Statement(("begin",), line, body),
                    Statement(("rescue",), line, []),
                ]
            if at:
                return [Statement(words[at:], line, [Statement(words[:at], line, [])])]
        elif words[0] in _COMPOUND:
            at = find(words, (":",))
            if at is not None:
                return [Statement(words[:at], line, _simple(words[at + 1 :], line))]
        return _simple(words, line) or [Statement(words, line, [])]


def _simple(words: Words, line: int) -> list[Statement]:
    return [Statement(part, line, []) for part in split(words, (";",))]


def parse(text: str, first_line: int, language: Language) -> list[Statement]:
    """Raises TooComplex."""
    parser = _IndentParser if language.indented else _BraceParser
    block = parser(text, first_line, language).block()
    if sum(1 for top in block for _ in top.walk()) > _MOST_STATEMENTS:
        raise TooComplex
    return block
