"""Reads commands. Never fails on bad syntax: bash runs the lines before a mistake, so all that can be read counts."""

from gates.shell.tree import (
    MAX_CHARACTERS,
    Budget,
    Command,
    Forked,
    Function,
    Group,
    Node,
    Parameter,
    Redirect,
    Text,
    TooMuch,
    Word,
)
from gates.shell.words import WORD_ENDS, WordReader, literal

_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">")
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_FILLERS = ("then", "elif", "else", "do", "!", "coproc", "fi", "done", "esac", "}")
_CASE_ENDS = (";;&", ";;", ";&")


def parse(text: str, budget: Budget) -> list[Node]:
    if len(text) > MAX_CHARACTERS:
        raise TooMuch(f"{MAX_CHARACTERS:,} characters")
    budget.spend(len(text))
    return _Reader(text, budget).block("")


class _Reader(WordReader):
    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.heredocs: list[
            tuple[Redirect, str, bool]
        ] = []  # With delimiter and quoting; bodies start next line.
        self.open_substitutions = 0

    def script(self, text: str) -> list[Node]:
        return parse(text, self.budget)

    def substitution(self) -> list[Node]:
        outer, self.heredocs = self.heredocs, []
        self.open_substitutions += 1
        body = self.block(")")
        self.open_substitutions -= 1
        self.heredocs += outer
        return body

    def _next_word(self) -> str:
        """The next word as typed, without moving on."""
        self.skip_blanks()
        return self.text[self.at : self.find(WORD_ENDS, self.at)]

    def _skip_lines(self) -> str:
        while self.skip_blanks() == "\n":
            self.at += 1
            self.budget.spend()
            for redirect, delimiter, quoted in self.heredocs:
                redirect.word = self._heredoc(
                    delimiter, quoted, redirect.operator == "<<-"
                )
            self.heredocs = []
        return self.peek()

    def block(self, closer: str) -> list[Node]:
        """The commands up to `closer`, which is taken too, but for `esac`."""
        nodes: list[Node] = []
        list_start = 0  # `&` sends a whole `a && b` to the background.
        with self.budget:
            while char := self._skip_lines():
                word = self._next_word()
                if closer == "esac" and (word == closer or self.take(*_CASE_ENDS)):
                    break
                if closer == (word or char):
                    self.take(closer)
                    break
                if char in ";|)" or (
                    char == "&" and not self.text.startswith("&>", self.at)
                ):
                    self.at += 1
                    continue
                nodes.append(self._pipeline())
                self.skip_blanks()
                if not self.take("&&", "||"):
                    if self.take("&"):
                        nodes[list_start:] = [Forked([Group(nodes[list_start:])])]
                    list_start = len(nodes)
        return nodes

    def _pipeline(self) -> Node:
        stages = [self._command()]
        while self.skip_blanks() == "|" and not self.text.startswith("||", self.at):
            self.take("|&", "|")
            self._skip_lines()
            stages.append(self._command())
        return stages[0] if len(stages) == 1 else Forked(stages)

    def _command(self) -> Node:
        word = self._next_word()
        while word in _FILLERS or (
            word == "time" and not self.text[self.at + 4 : self.at + 6].endswith(" -")
        ):
            self.take(word)
            word = self._next_word()
        if word == "function":
            self.take(word)
            return self._function(self.take(self._next_word()))
        group = self._compound(word)
        if group is None:
            return self._simple()
        while self.skip_blanks() and (redirect := self._redirect()):
            group.redirects.append(redirect)
        return group

    def _compound(self, word: str) -> Group | None:
        if arithmetic := self.arithmetic():
            return Group([], [[arithmetic]])
        if self.take("("):
            return Group([Forked([Group(self.block(")"))])])
        if word not in (*_CLOSERS, "for", "select", "case", "[["):
            return None
        self.take(word)
        if word in _CLOSERS:
            return Group(self.block(_CLOSERS[word]))
        return (
            self._case()
            if word == "case"
            else Group([], self._words("]]"))
            if word == "[["
            else self._for()
        )

    def _words(self, closer: str) -> list[Word]:
        """The words up to `closer`, whatever operators stand between them."""
        words = []
        while (char := self._skip_lines()) and closer != (self._next_word() or char):
            if word := self.word():
                words.append(word)
            else:
                self.at += len(self.peek())
        self.take(closer)
        return words

    def _for(self) -> Group:
        self.skip_blanks()
        arithmetic = self.arithmetic()
        variable = "" if arithmetic else literal(self.word())
        items: list[Word] = [[arithmetic or Parameter("@", True)]]
        if self._skip_lines() and self._next_word() == "in":
            self.take("in")
            items = []
            while self.skip_blanks() and (item := self.word()):
                items.append(item)
        self.take(";")
        self._skip_lines()
        return Group(self.block(_CLOSERS.get(self.take("{"), "done")), items, variable)

    def _case(self) -> Group:
        group = Group([], self._words("in"))
        while self._skip_lines() and self._next_word() != "esac":
            group.words += self._words(")")
            group.body += self.block("esac")
        self.take("esac")
        return group

    def _function(self, name: str) -> Function:
        self._empty_parentheses()
        self._skip_lines()
        with self.budget:
            return Function(name, self._command())

    def _empty_parentheses(self) -> bool:
        self.skip_blanks()
        start = self.at
        if not (self.take("(") and self.skip_blanks() and self.take(")")):
            self.at = start
        return self.at > start

    def _simple(self) -> Node:
        command = Command([], [])
        while self.skip_blanks():
            if redirect := self._redirect():
                command.redirects.append(redirect)
            elif word := self.word():
                command.words.append(word)
            elif len(command.words) == 1 and self._empty_parentheses():
                return self._function(literal(command.words[0]))
            else:
                break
        return command

    def _redirect(self) -> Redirect | None:
        start = self.at
        if self.peek() not in "<>&0123456789":
            return None
        descriptor = self.until(WORD_ENDS)
        operator = (
            ""
            if self.text.startswith(("<(", ">("), self.at)
            else self.take(*_REDIRECTS)
        )
        if not operator or (
            descriptor and (not descriptor.isdigit() or operator[0] == "&")
        ):
            self.at = start
            return None
        self.skip_blanks()
        start = self.at
        redirect = Redirect(operator, self.word())
        if operator in ("<<", "<<-"):
            typed = self.text[start : self.at]
            delimiter = typed.translate(dict.fromkeys(b"'\"\\"))
            self.heredocs.append((redirect, delimiter, delimiter != typed))
        return redirect

    def _heredoc(self, delimiter: str, quoted: bool, strip_tabs: bool) -> Word:
        start = self.at
        end, self.at = self._heredoc_end(delimiter, quoted, strip_tabs)
        body = self.text[start:end]
        if strip_tabs:
            body = "\n".join(line.lstrip("\t") for line in body.split("\n"))
        return [Text(body, True)] if quoted else self.quoted_text(body)

    def _heredoc_end(
        self, delimiter: str, quoted: bool, strip_tabs: bool
    ) -> tuple[int, int]:
        """Where the body ends, and where commands go on."""
        text, line_end = self.text, self.at - 1
        while (
            line_end < len(text) and (found := text.find(delimiter, line_end + 1)) >= 0
        ):
            self.budget.spend_on_character()
            line_start = text.rfind("\n", 0, found) + 1
            line_end = text.find("\n", found) % (
                len(text) + 1
            )  # The end of the text, if there is no other.
            line = text[line_start:line_end].lstrip("\t" if strip_tabs else "")
            if (
                not quoted
                and text.endswith("\\\n", 0, line_start)
                and not text.endswith("\\\\\n", 0, line_start)
            ):
                continue  # The line before goes on in this one.
            if line == delimiter:
                return line_start, min(line_end + 1, len(text))
            if self.open_substitutions and line.startswith(delimiter + ")"):
                return line_start, found + len(delimiter)
        return len(text), len(text)
