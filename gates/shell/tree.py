"""What a command line is made of, and the limits on reading one.

These are plain classes, because a named tuple takes 0.2 ms to define.
"""

MAX_CHARACTERS = 4_000_000
MAX_STEPS = 50_000
MAX_DEPTH = 64


class TooMuch(Exception):
    """Says which limit the command is over."""


class Budget:
    """Bounds the work on one command line. `with budget:` goes one level deeper."""

    def __init__(self) -> None:
        self.steps = 0.0
        self.depth = 0

    def spend(self, characters: int = 0) -> None:
        """One step, and one more for each thousand characters."""
        self.spend_steps(1 + characters // 1000)

    def spend_on_character(self) -> None:
        """For the few loops that go one character at a time."""
        self.spend_steps(0.1)

    def spend_steps(self, steps: float) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooMuch(f"{MAX_STEPS:,} words and expansions")

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooMuch(f"{MAX_DEPTH} levels of nesting")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Text:
    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Parameter:
    """`$name`, or `${name[index]<operator>word}`."""

    def __init__(
        self,
        name: str,
        quoted: bool,
        index: str = "",
        operator: str = "",
        word: "Word | None" = None,
    ) -> None:
        self.name = name
        self.quoted = quoted
        self.index = index
        self.operator = operator
        self.word = word or []


class Substitution:
    """`$(body)`, or with `as_file`, `<(body)`."""

    def __init__(self, body: "list[Node]", quoted: bool, as_file: bool = False) -> None:
        self.body = body
        self.quoted = quoted
        self.as_file = as_file


class Words:
    """An array's items, or the inside of what is not worked out, like arithmetic."""

    def __init__(self, words: "list[Word]", is_array: bool = False) -> None:
        self.words = words
        self.is_array = is_array


Part = Text | Parameter | Substitution | Words
Word = list[Part]


def unquoted_text(part: Part) -> str:
    """Empty for quoted text, and for an expansion."""
    return part.text if isinstance(part, Text) and not part.quoted else ""


class Redirect:
    def __init__(self, operator: str, word: Word) -> None:
        self.operator = operator
        self.word = word  # a heredoc's word is its body


class _InList:
    # `&&` if it runs only once the one before has succeeded, `||` if that has failed.
    # `then` starts a branch that needs that success, and `else` any other branch.
    joined_by = ""


class Command(_InList):
    def __init__(self, is_negated: bool) -> None:
        self.is_negated = is_negated
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class Group(_InList):
    """Any compound command. Every branch counts as run.

    In a `for` loop, `variable` takes each of `words`.
    """

    def __init__(
        self, body: "list[Node]", words: list[Word] | None = None, variable: str = ""
    ) -> None:
        self.body = body
        self.words = words or []
        self.variable = variable
        self.is_braced = False  # `{ ...; }`, which has no branches
        self.is_open_loop = False  # `while`, `until` or `repeat`
        self.redirects: list[Redirect] = []


class Forked(_InList):
    """What runs in shells of its own: a pipeline's stages, a subshell or a job."""

    def __init__(self, stages: "list[Node]") -> None:
        self.stages = stages


class Function(_InList):
    def __init__(self, name: str, body: "Node") -> None:
        self.name = name
        self.body = body


Node = Command | Group | Forked | Function
