"""What `find` finds, as globs, and what it runs on them."""

from itertools import islice

from gates.shell.unknown import UNKNOWN
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTERS = ("-print", "-print0")
_ACTIONS = (*_RUNNERS, *_PRINTERS, "-delete", "-printf", "-ls")
_HOOKS = ("pre-commit", "pre-push", "pre-")
_NAMES, _PATHS = ("-name", "-iname"), ("-path", "-ipath", "-wholename")
# These let every file through, or near enough. Any other test leaves files that cannot be known.
_WIDE = "-a -and -o -or -not -true -prune -depth -mindepth -maxdepth -mount -xdev -follow -print -print0 -ls -delete"
_TESTERS = ("grep", "rg", "test", "[", "cmp", "git")

Term = list[str]  # One word, or an `-exec` with its command.


def _split(args: list[str]) -> tuple[list[str], list[list[Term]]]:
    """The folders to search, and the alternatives that `-o` separates."""
    roots: list[str] = []
    branches: list[list[Term]] = [[]]
    rest, depth = iter(args), 0
    for word in rest:
        if branches == [[]] and not word.startswith(("-", "(", "!")):
            roots.append(word.rstrip("/"))
        elif word in ("-o", "-or") and not depth:
            branches.append([])
        elif word not in ("-H", "-L", "-P", "-E", "-x"):
            depth += (word == "(") - (word == ")")
            branches[-1].append([word])
            while word in _RUNNERS and (argument := next(rest, ";")) not in (";", "+"):
                branches[-1][-1].append(argument)
    return roots[:100] or ["."], branches


def _tests(terms: list[Term]) -> "Iterator[tuple[str, str]]":
    """Those that narrow the search, each with its value. Leaving out some names narrows nothing."""
    words, negated = [term[0] for term in terms], 0
    for before, term, value in zip(["", *words], terms, [*words[1:], ""], strict=False):
        test, is_negated = term[0], negated or before in ("!", "-not")
        negated += (test == "(") - (test == ")") if is_negated else 0
        if test in _RUNNERS:
            is_wide = "".join(term[1:2]) not in _TESTERS
        elif test in (*_NAMES, *_PATHS, "-regex", "-type"):
            is_wide = bool(is_negated) or value in (
                ("f", "d") if test == "-type" else ("*",)
            )
        else:
            is_wide = (
                test in _WIDE.split()
                or not test[1:].isalpha()
                or not test.startswith("-")
            )
        if not is_wide:
            yield test, value


def _patterns(tests: list[tuple[str, str]], words: str, root: str) -> list[str]:
    """A match deep down is judged as if it lay right in `root`."""
    if not tests:
        return (
            [f"{root}/*"] if "-mindepth" in words or "-type" in words else [root or "/"]
        )
    named = []
    for test, value in tests:
        if test in _PATHS:
            named.append(
                value
                if value.startswith(f"{root}/")
                else f"{root}/{value.lstrip('*/')}"
            )
        elif test in _NAMES:
            named.append(
                f"{root}/*/{value}" if "-mindepth 2" in words else f"{root}/{value}"
            )
            if (
                value.rstrip("*") in _HOOKS and ".git" not in words
            ):  # The one deep match that matters.
                named.append(f"{root.removesuffix('.git') or '.'}/.git/hooks/{value}")
    return named or [f"{root}/{UNKNOWN}"]


def _actions(args: list[str]) -> "Iterator[tuple[Term, list[str]]]":
    """Each action, with the paths that get as far as it. With none, find prints."""
    roots, branches = _split(args)
    steps = [
        (branch, at, term)
        for branch in branches
        for at, term in enumerate(branch)
        if term[0] in _ACTIONS
    ]
    for branch, at, action in (
        steps or [(branch, len(branch), ["-print"]) for branch in branches]
    )[:20]:
        tests, words = (
            [*_tests(branch[:at])][:30],
            " ".join(term[0] for term in branch[:at]),
        )
        yield (
            action,
            [
                *islice(
                    (path for root in roots for path in _patterns(tests, words, root)),
                    100,
                )
            ],
        )


def found(args: list[str]) -> list[str]:
    return [
        path
        for action, paths in _actions(args)
        for path in (paths if action[0] in _PRINTERS else [UNKNOWN])
    ]


def commands(args: list[str]) -> list[list[str]]:
    """`-delete` counts as `rm`."""
    return [
        [
            word.replace("{}", path)
            for word in (["rm", "-r", "{}"] if action == ["-delete"] else action[1:])
        ]
        for action, paths in _actions(args)
        for path in paths
    ]
