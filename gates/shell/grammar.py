"""Reads commands.

It never fails on bad syntax: bash runs the lines before a mistake, so all that can be
read counts.
"""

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

_INPUTS = ("<<<", "<<-", "<<", "<>", "<&", "<")
_OUTPUTS = ("&>>", "&>", ">>&", ">>", ">&", ">")
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_FILLERS = ("then", "elif", "else", "do", "!", "coproc", "fi", "done", "esac", "}")
_BRANCHES = {"then": "then", "elif": "else", "else": "else"}
_CASE_ENDS = (";;&", ";;", ";&")


def parse(text: str, budget: Budget) -> list[Node]:
    if len(text) > MAX_CHARACTERS:
        raise TooMuch(f"{MAX_CHARACTERS:,} characters")
    budget.spend(len(text))
    return _Reader(text, budget).block("")


def _in_background(nodes: list[Node]) -> Forked:
    job = Forked([Group(nodes)])
    job.joined_by = nodes[0].joined_by
    return job


class _Heredoc:
    """One whose marker has been read. Its body starts on the next line."""

    def __init__(self, redirect: Redirect, marker: str) -> None:
        self.redirect = redirect
        self.delimiter = marker.replace("'", "").replace('"', "").replace("\\", "")
        self.quoted = self.delimiter != marker
        self.indent = "\t" if redirect.operator == "<<-" else ""


class _Reader(WordReader):
    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.heredocs: list[_Heredoc] = []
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
            for heredoc in self.heredocs:
                heredoc.redirect.word = self._heredoc_body(heredoc)
            self.heredocs = []
        return self.peek()

    def block(self, closer: str) -> list[Node]:
        """The commands up to `closer`, which is taken too, but for `esac`."""
        nodes: list[Node] = []
        list_start = 0  # `&` sends a whole `a && b` to the background.
        joined_by = ""
        with self.budget:
            while char := self._skip_lines():
                if self._closes(closer):
                    break
                if char in ";|)&" and not self.text.startswith("&>", self.at):
                    self.at += 1
                    continue
                joined_by = _BRANCHES.get(self._next_word(), joined_by)
                nodes.append(self._pipeline())
                nodes[-1].joined_by = joined_by
                self.skip_blanks()
                joined_by = self.take("&&", "||")
                if joined_by:
                    continue
                if self.take("&"):
                    nodes[list_start:] = [_in_background(nodes[list_start:])]
                list_start = len(nodes)
        return nodes

    def _closes(self, closer: str) -> bool:
        word = self._next_word()
        if closer == "esac":
            return word == closer or bool(self.take(*_CASE_ENDS))
        return closer == (word or self.peek()) and bool(self.take(closer))

    def _pipeline(self) -> Node:
        stages = [self._command()]
        while self.skip_blanks() == "|" and not self.text.startswith("||", self.at):
            self.take("|&", "|")
            self._skip_lines()
            stages.append(self._command())
        return stages[0] if len(stages) == 1 else Forked(stages)

    def _skip_fillers(self) -> str:
        """Returns the word after them. With an option, `time` is a program."""
        while True:
            word = self._next_word()
            is_keyword = word == "time" and not self.text.startswith("time -", self.at)
            if word not in _FILLERS and not is_keyword:
                return word
            self.take(word)

    def _command(self) -> Node:
        start = self.at
        word = self._skip_fillers()
        if word == "function":
            self.take(word)
            return self._function(self.take(self._next_word()))
        group = self._compound(word)
        if group is None:
            return self._simple(is_negated="!" in self.text[start : self.at])
        group.is_braced = word == "{"
        group.is_open_loop = word in ("while", "until", "repeat")
        while self.skip_blanks() and (redirect := self._redirect()):
            group.redirects.append(redirect)
        return group

    def _compound(self, word: str) -> Group | None:
        if arithmetic := self.arithmetic():
            return Group([], [[arithmetic]])
        if self.take("("):
            return Group([Forked([Group(self.block(")"))])])
        if word not in (*_CLOSERS, "for", "select", "case", "[[", "repeat"):
            return None
        self.take(word)
        if word in _CLOSERS:
            return Group(self.block(_CLOSERS[word]))
        if word == "case":
            return self._case()
        if word == "[[":
            return Group([], self._words("]]"))
        return self._repeat() if word == "repeat" else self._for()

    def _repeat(self) -> Group:
        """zsh's `repeat COUNT COMMAND`, and `repeat COUNT; do ...; done`."""
        self.skip_blanks()
        count = self.word()
        self.skip_blanks()
        self.take(";")
        if self._skip_lines() and self._next_word() == "do":
            return Group(self.block("done"), [count])
        with self.budget:
            return Group([self._command()], [count])

    def _words(self, closer: str) -> list[Word]:
        """The words up to `closer`, whatever operators stand between them."""
        words = []
        while self._skip_lines() and closer != (self._next_word() or self.peek()):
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
        closer = "}" if self.take("{") else "done"
        return Group(self.block(closer), items, variable)

    def _case(self) -> Group:
        group = Group([], self._words("in"))
        while self._skip_lines() and self._next_word() != "esac":
            group.words += self._words(")")
            branch = self.block("esac")
            if branch:
                branch[0].joined_by = "else"
            group.body += branch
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

    def _simple(self, is_negated: bool) -> Node:
        command = Command(is_negated)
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

    def _redirect_operator(self) -> str:
        """Takes it with its descriptor. Takes nothing if there is none."""
        start = self.at
        if self.peek() not in "<>&0123456789":
            return ""
        descriptor = self.until(WORD_ENDS)
        is_substitution = self.text.startswith(("<(", ">("), self.at)
        operator = "" if is_substitution else self.take(*_INPUTS, *_OUTPUTS)
        is_word = descriptor and (not descriptor.isdigit() or operator.startswith("&"))
        if is_word or not operator:
            self.at = start
            return ""
        if operator in _OUTPUTS:
            self.take("|", "!")  # zsh's `>!` is bash's `>|`: it overrides noclobber.
        return operator

    def _redirect(self) -> Redirect | None:
        operator = self._redirect_operator()
        if not operator:
            return None
        self.skip_blanks()
        start = self.at
        redirect = Redirect(operator, self.word())
        if operator in ("<<", "<<-"):
            self.heredocs.append(_Heredoc(redirect, self.text[start : self.at]))
        return redirect

    def _heredoc_body(self, heredoc: _Heredoc) -> Word:
        start = self.at
        end, self.at = self._heredoc_end(heredoc)
        body = self.text[start:end]
        if heredoc.indent:
            body = "\n".join(line.lstrip(heredoc.indent) for line in body.split("\n"))
        return [Text(body, True)] if heredoc.quoted else self.quoted_text(body)

    def _continues_a_line(self, line_start: int) -> bool:
        after_backslash = self.text.endswith("\\\n", 0, line_start)
        return after_backslash and not self.text.endswith("\\\\\n", 0, line_start)

    def _heredoc_end(self, heredoc: _Heredoc) -> tuple[int, int]:
        """Where the body ends, and where commands go on."""
        text, delimiter = self.text, heredoc.delimiter
        line_end = self.at - 1
        while line_end < len(text):
            found = text.find(delimiter, line_end + 1)
            if found < 0:
                break
            self.budget.spend_on_character()
            line_start = text.rfind("\n", 0, found) + 1
            line_end = text.find("\n", found)
            if line_end < 0:
                line_end = len(text)
            if not heredoc.quoted and self._continues_a_line(line_start):
                continue
            line = text[line_start:line_end].lstrip(heredoc.indent)
            if line == delimiter:
                return line_start, min(line_end + 1, len(text))
            if self.open_substitutions and line.startswith(delimiter + ")"):
                return line_start, found + len(delimiter)
        return len(text), len(text)
