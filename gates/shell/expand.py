"""Turns words into the strings that a program gets, as far as they can be known."""

import os

from gates.shell.calls import UNKNOWN, Stream, absolute
from gates.shell.tree import (
    Budget,
    Node,
    Parameter,
    Part,
    Substitution,
    Text,
    Word,
    Words,
    unquoted_text,
)

DECLARERS = ("export", "declare", "typeset", "local", "readonly")
_LONGEST_TRIMMED = 500


def _is_small_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 5


class ShellState:
    """One shell's variables, functions and folder, and what words mean in it."""

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.folders: tuple[str, ...] = ()  # pushd's stack
        # A plain variable is an array of one, and "@" holds the arguments.
        self.variables: dict[str, list[str]] = {}
        self.exported: set[str] = set()
        self.exports_all = False
        self.functions: dict[str, Node] = {}
        # Child shells share these two. `files` has what the command line has written.
        self.files: dict[str, Stream] = {}
        self.budget = Budget()

    def substitute(self, part: Substitution) -> str:
        raise NotImplementedError

    def read(self, stream: Stream) -> str:
        raise NotImplementedError

    def file(self, name: str, cwd: str) -> Stream:
        return self.files.get(absolute(name, cwd), [UNKNOWN])

    def assign(self, name: str, values: list[str]) -> None:
        self.variables[name] = values
        if self.exports_all or name in os.environ:
            self.exported.add(name)

    def lookup(self, name: str) -> list[str] | None:
        """None if neither the command line nor our own environment says."""
        if _is_small_number(name) and name != "0" and "@" in self.variables:
            return self.variables["@"][int(name) - 1 : int(name)]
        if name == "PWD":
            return [self.cwd]
        if name in self.variables:
            return self.variables[name]
        if name in os.environ and name not in ("OLDPWD", "_"):
            return [os.environ[name]]
        return None

    def value(self, name: str) -> str:
        values = self.lookup(name)
        return UNKNOWN if values is None else "".join(values[:1])

    def home(self) -> str:
        return "".join(self.lookup("HOME") or ()) or os.path.expanduser("~")

    def string(self, word: Word) -> str:
        """A word that is not split: the value in an assignment, or a heredoc."""
        return "".join(" ".join(self._values(part)) for part in self._tilde(word))

    def fields(self, word: Word) -> list[str]:
        if not any("{" in unquoted_text(part) for part in word):
            return self._split(word)
        from gates.shell.braces import expand_braces

        choices = expand_braces(word, self.budget)
        return [field for choice in choices for field in self._split(choice)]

    def _split(self, word: Word) -> list[str]:
        fields: list[list[str]] = [[]]  # The pieces of each.
        for part in self._tilde(word):
            for number, value in enumerate(self._values(part)):
                if number:
                    fields.append([])
                if isinstance(part, Text | Words) or part.quoted:
                    fields[-1].append(value)
                else:
                    self._split_at_blanks(value, fields)
        return ["".join(pieces) for pieces in fields if pieces]

    def _split_at_blanks(self, value: str, fields: list[list[str]]) -> None:
        pieces = value.replace("\n", " ").replace("\t", " ").split(" ")
        for number, piece in enumerate(pieces):
            self.budget.spend_on_character()
            if number:
                fields.append([])
            if piece:
                fields[-1].append(piece)

    def _tilde(self, word: Word) -> Word:
        text = unquoted_text(word[0]) if word else ""
        name, equals, _ = text.partition("=")
        assignment = name + equals if equals and name.isidentifier() else ""
        prefix, slash, rest = text.removeprefix(assignment).partition("/")
        if not prefix.startswith("~") or (not slash and len(word) > 1):
            return word
        expanded = assignment + self._tilde_folder(prefix) + slash + rest
        return [Text(expanded, True), *word[1:]]

    def _tilde_folder(self, prefix: str) -> str:
        known = {
            "~": self.home(),
            "~+": self.cwd,
            "~-": self.value("OLDPWD"),
            "~root": "/root",
        }
        if prefix in known:
            return known[prefix] or prefix
        user = prefix[1:]
        if user.replace("-", "_").isidentifier():
            return os.path.join(os.path.dirname(self.home()), user)
        return prefix

    def _values(self, part: Part) -> list[str]:
        if isinstance(part, Text):
            values = [part.text]
        elif isinstance(part, Substitution):
            values = [self.substitute(part)]
        elif isinstance(part, Parameter):
            values = self._parameter(part)
        else:
            for word in part.words:
                self.string(word)  # For the commands inside it.
            values = [UNKNOWN]
        self.budget.spend(sum(map(len, values)) + 100 * len(values))
        return values

    def _parameter(self, part: Parameter) -> list[str]:
        if part.name in ("@", "*"):
            values, index = self.lookup("@"), part.name
        else:
            values, index = self.lookup(part.name), part.index or "0"
        if values and _is_small_number(index):
            values = values[int(index) : int(index) + 1]
        elif values and index not in ("@", "*"):
            values = [UNKNOWN]
        if part.operator:
            values = self._operate(part, values)
        elif values is None:
            values = [UNKNOWN]
        return values if index == "@" else [" ".join(values)]

    def _operate(self, part: Parameter, values: list[str] | None) -> list[str]:
        operand = self.string(part.word)
        operator = part.operator.lstrip(":")
        empty_is_unset = part.operator.startswith(":")
        is_set = any(values or ()) if empty_is_unset else bool(values)
        if operator in ("-", "=") and not is_set:
            if operator == "=":
                self.variables[part.name] = [operand]
            return [operand]
        if values is None or (operator == "?" and not is_set):
            return [UNKNOWN]
        if operator == "+":
            return [operand] if is_set else []
        if operator in ("-", "=", "?"):
            return values
        return [self._trim(value, operator, operand) for value in values]

    def _trim(self, value: str, operator: str, pattern: str) -> str:
        """`${x#pattern}` and its three siblings."""
        both = value + pattern
        if "*" in value or UNKNOWN in both or len(both) > _LONGEST_TRIMMED:
            return UNKNOWN
        from fnmatch import fnmatchcase

        cuts = range(len(value) + 1)
        for cut in reversed(cuts) if operator in ("##", "%") else cuts:
            self.budget.spend_on_character()
            head, tail = value[:cut], value[cut:]
            if operator.startswith("#") and fnmatchcase(head, pattern):
                return tail
            if operator.startswith("%") and fnmatchcase(tail, pattern):
                return head
        return value
