"""What a command line is made of, and the limits on reading one. Plain classes: a named tuple takes 0.2 ms to make."""

import os

from gates.shell.unknown import UNKNOWN

MAX_CHARACTERS = 4_000_000
MAX_STEPS = 50_000
MAX_DEPTH = 64


class TooMuch(Exception):
    """Says which limit the command is over."""


class Budget:
    """Bounds the work on one command line. `with budget:` goes one level deeper."""

    def __init__(self) -> None:
        self.steps, self.depth = 0.0, 0

    def spend(self, characters: int = 0) -> None:
        self.steps += 1 + characters // 1000
        if self.steps > MAX_STEPS:
            raise TooMuch(f"{MAX_STEPS:,} words and expansions")

    def spend_on_character(self) -> None:
        """For the few loops that go one character at a time."""
        self.steps -= 0.9
        self.spend()

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooMuch(f"{MAX_DEPTH} levels of nesting")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Text:
    def __init__(self, text: str, quoted: bool) -> None:
        self.text, self.quoted = text, quoted


class Parameter:
    """`$name`, or `${name[index]<operator>word}`."""

    def __init__(
        self,
        name: str,
        quoted: bool,
        index: str = "",
        operator: str = "",
        word: "Word | None" = None,
    ):
        self.name, self.quoted, self.index, self.operator, self.word = (
            name,
            quoted,
            index,
            operator,
            word or [],
        )


class Substitution:
    """`$(body)`, or with `as_file`, `<(body)`."""

    def __init__(self, body: "list[Node]", quoted: bool, as_file: bool = False) -> None:
        self.body, self.quoted, self.as_file = body, quoted, as_file


class Words:
    """The items of an array, or the inside of something whose value is not worked out, such as arithmetic."""

    def __init__(self, words: "list[Word]", is_array: bool = False) -> None:
        self.words, self.is_array = words, is_array


Word = list[Text | Parameter | Substitution | Words]


class Redirect:
    def __init__(self, operator: str, word: Word) -> None:
        self.operator, self.word = operator, word  # A heredoc's word is its body.


class Command:
    def __init__(self, words: list[Word], redirects: list[Redirect]) -> None:
        self.words, self.redirects = words, redirects


class Group:
    """Any compound command. Every branch counts as run; `variable` takes each of `words` in a `for` loop."""

    def __init__(
        self, body: "list[Node]", words: list[Word] | None = None, variable: str = ""
    ) -> None:
        self.body, self.words, self.variable = body, words or [], variable
        self.redirects: list[Redirect] = []


class Forked:
    """What runs in shells of its own: the stages of a pipeline, a subshell or a background job."""

    def __init__(self, stages: "list[Node]") -> None:
        self.stages = stages


class Function:
    def __init__(self, name: str, body: "Node") -> None:
        self.name, self.body = name, body


Node = Command | Group | Forked | Function


class Call:
    """A program that would run. `env` has only what the command line itself set; an unset variable is empty."""

    def __init__(
        self, words: list[str], env: dict[str, str], cwd: str, stdin: "Stream"
    ) -> None:
        self.words, self.env, self.cwd, self.stdin = words, env, cwd, stdin
        self.program = (
            words[0].rpartition("/")[2].lower().removeprefix("=").removesuffix(".exe")
            if words
            else ""
        )
        self.args = words[1:]

    def running(self, words: list[str]) -> "Call":
        return Call(words, self.env, self.cwd, self.stdin)


Stream = list[
    Call | str
]  # Text, and the calls that print more. Worked out only if somebody reads it.


def absolute(path: str, cwd: str) -> str:
    """Starts with UNKNOWN if nobody can tell where it is."""
    path = path if path.startswith(UNKNOWN) else os.path.join(cwd, path)
    if ".." in path.partition(UNKNOWN)[2].split("/"):
        return UNKNOWN
    return os.path.normpath(path).replace(os.sep, "/").replace("//", "/")
