"""Turns words into the strings that a program gets, as far as the command line itself tells."""

import os

from gates.shell.tree import Budget, Parameter, Stream, Substitution, Text, Word, Words
from gates.shell.unknown import UNKNOWN

_LONGEST_TRIMMED = 500


class Expander:
    def __init__(self, cwd: str, budget: Budget) -> None:
        self.cwd, self.budget = cwd, budget
        self.variables: dict[
            str, list[str]
        ] = {}  # A plain variable is an array of one; "@" holds the arguments.

    def substitute(self, part: Substitution) -> str:
        raise NotImplementedError

    def read(self, stream: Stream) -> str:
        if len(stream) == 1 and isinstance(stream[0], str):
            return stream[0]
        from gates.shell.outputs import printed

        return printed(stream, self)

    def file(self, name: str, cwd: str) -> Stream:
        raise NotImplementedError

    def lookup(self, name: str) -> list[str] | None:
        """None if neither the command line nor our own environment says."""
        if name.isdecimal() and name != "0" and len(name) < 5 and "@" in self.variables:
            return self.variables["@"][int(name) - 1 : int(name)]
        if name == "PWD":
            return [self.cwd]
        if name in self.variables:
            return self.variables[name]
        return (
            [os.environ[name]]
            if name in os.environ and name not in ("OLDPWD", "_")
            else None
        )

    def value(self, name: str) -> str:
        values = self.lookup(name)
        return UNKNOWN if values is None else "".join(values[:1])

    def home(self) -> str:
        return "".join(self.lookup("HOME") or ()) or os.path.expanduser("~")

    def string(self, word: Word) -> str:
        """A word that is not split: the value in an assignment, or a heredoc."""
        return "".join(" ".join(self._values(part)) for part in self._tilde(word))

    def fields(self, word: Word) -> list[str]:
        if not any(
            isinstance(part, Text) and not part.quoted and "{" in part.text
            for part in word
        ):
            return self._split(word)
        from gates.shell.braces import expand_braces

        return [
            field
            for choice in expand_braces(word, self.budget)
            for field in self._split(choice)
        ]

    def _split(self, word: Word) -> list[str]:
        fields: list[list[str]] = [[]]
        for part in self._tilde(word):
            for number, value in enumerate(self._values(part)):
                if number:
                    fields.append([])
                if isinstance(part, Text | Words) or part.quoted:
                    fields[-1].append(value)
                    continue
                for count, piece in enumerate(
                    value.replace("\n", " ").replace("\t", " ").split(" ")
                ):
                    self.budget.spend_on_character()
                    fields += [[]] if count else []
                    fields[-1] += [piece] if piece else []
        return ["".join(pieces) for pieces in fields if pieces]

    def _tilde(self, word: Word) -> Word:
        first = word[0] if word else None
        if not isinstance(first, Text) or first.quoted:
            return word
        name, equals, path = first.text.partition("=")
        before, path = (
            (name + equals, path)
            if equals and name.isidentifier()
            else ("", first.text)
        )
        user, slash, rest = path.partition("/")
        if not user.startswith("~") or (not slash and len(word) > 1):
            return word
        folder = {"~": self.home(), "~+": self.cwd, "~-": self.value("OLDPWD")}.get(
            user
        )
        if folder is None and user[1:].replace("-", "_").isidentifier():
            folder = (
                "/root"
                if user == "~root"
                else os.path.join(os.path.dirname(self.home()), user[1:])
            )
        return [Text(before + (folder or user) + slash + rest, True), *word[1:]]

    def _values(self, part: Text | Parameter | Substitution | Words) -> list[str]:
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
        values = self.lookup("@" if part.name == "*" else part.name)
        spread = part.name if part.name in ("@", "*") else part.index
        if values and spread not in ("@", "*"):
            index = (
                int(spread or 0)
                if len(spread) < 5 and (spread or "0").isdecimal()
                else None
            )
            values = [UNKNOWN] if index is None else values[index : index + 1]
        values = (
            self._operate(part, values)
            if part.operator
            else [UNKNOWN]
            if values is None
            else values
        )
        return values if spread == "@" else [" ".join(values)]

    def _operate(self, part: Parameter, values: list[str] | None) -> list[str]:
        operand, operator = self.string(part.word), part.operator.lstrip(":")
        is_set = any(values or ()) if part.operator[0] == ":" else bool(values)
        if operator in ("-", "=") and not is_set:
            if operator == "=":
                self.variables[part.name] = [operand]
            return [operand]
        if values is None or (operator == "?" and not is_set):
            return [UNKNOWN]
        if operator == "+":
            return [operand] if is_set else []
        return (
            values
            if operator in ("-", "=", "?")
            else [self._trim(value, operator, operand) for value in values]
        )

    def _trim(self, value: str, operator: str, pattern: str) -> str:
        """`${x#pattern}` and its three siblings."""
        if (
            "*" in value
            or UNKNOWN in value + pattern
            or len(value + pattern) > _LONGEST_TRIMMED
        ):
            return UNKNOWN
        from fnmatch import fnmatchcase

        cuts = range(len(value) + 1)
        for cut in reversed(cuts) if operator in ("##", "%") else cuts:
            self.budget.spend_on_character()
            dropped, kept = (
                (value[:cut], value[cut:])
                if operator[0] == "#"
                else (value[cut:], value[:cut])
            )
            if fnmatchcase(dropped, pattern):
                return kept
        return value
