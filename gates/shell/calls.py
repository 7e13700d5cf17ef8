"""What reading a command line gives: calls of programs, with words partly unknown."""

import os

# Stands for text that only running a command would give. No word or path can hold it.
UNKNOWN = "\0"


def program_name(word: str) -> str:
    """Without folder, letter case, zsh's `=` or Windows' `.exe`."""
    return word.rpartition("/")[2].lower().removeprefix("=").removesuffix(".exe")


class Call:
    """A program that would run.

    `env` has only what the command line itself set. An unset variable is empty.
    """

    def __init__(
        self, words: list[str], env: dict[str, str], cwd: str, stdin: "Stream"
    ) -> None:
        self.words = words
        self.env = env
        self.cwd = cwd
        self.stdin = stdin
        self.program = program_name(words[0]) if words else ""
        self.args = words[1:]

    @property
    def operands(self) -> list[str]:
        """The arguments that do not look like options."""
        return [word for word in self.args if not word.startswith("-")]

    @property
    def short_options(self) -> list[str]:
        """`-rf` gives `-r` and `-f`."""
        words = [word for word in self.args if word[:1] == "-" and word[1:].isalpha()]
        return [f"-{letter}" for word in words for letter in word[1:]]

    @property
    def only_shows_help(self) -> bool:
        """After another option, `--help` could be that one's value."""
        before, last = ["", "", *self.args][-2:]
        return last in ("--help", "-h") and not before.startswith("-")

    def has(self, *words: str) -> bool:
        return any(word in self.args for word in words)

    def running(self, words: list[str]) -> "Call":
        return Call(words, self.env, self.cwd, self.stdin)


# Text, and the calls that print more. It is worked out only if somebody reads it.
Stream = list[Call | str]


def _split_known(path: str) -> tuple[str, str]:
    """The folders before the first unknown name, with their slash, and the rest."""
    if UNKNOWN not in path:
        return path, ""
    end = path.rfind("/", 0, path.index(UNKNOWN)) + 1
    return path[:end], path[end:]


def absolute(path: str, cwd: str) -> str:
    """Starts with UNKNOWN if nobody can tell where it is."""
    if not path.startswith(UNKNOWN):
        path = os.path.join(cwd, path)
    # Only the known part is normalised: up to Python 3.11.4, normpath ends at a NUL.
    known, rest = _split_known(path)
    names = [name for name in rest.split("/") if name not in ("", ".")]
    if ".." in names:
        return UNKNOWN
    if known:
        names.insert(0, os.path.normpath(known).replace(os.sep, "/"))
    return "/".join(names).replace("//", "/")
