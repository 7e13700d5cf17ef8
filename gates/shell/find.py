"""What `find` finds, as globs, and what it runs on them."""

from gates.shell.calls import UNKNOWN

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTERS = ("-print", "-print0")
_ACTIONS = (*_RUNNERS, *_PRINTERS, "-delete", "-printf", "-ls")
_LINK_OPTIONS = ("-H", "-L", "-P", "-E", "-x")
_HOOKS = ("pre-commit", "pre-push", "pre-")
_NAMES = ("-name", "-iname")
_PATHS = ("-path", "-ipath", "-wholename")
# These let every file through, or near enough. Any other test leaves unknown files.
_WIDE = (
    "-a -and -o -or -not -true -prune -depth -mindepth -maxdepth -mount -xdev -follow "
    "-print -print0 -ls -delete"
)
_TESTERS = ("grep", "rg", "test", "[", "cmp", "git")
_NESTING = {"(": 1, ")": -1}
_MOST_ACTIONS = 20
_MOST_TESTS = 30
_MOST_PATHS = 100

Term = list[str]  # One word, or an `-exec` with its command.
Test = tuple[str, str]  # As in ("-name", "*.py").


def _split(args: list[str]) -> tuple[list[str], list[list[Term]]]:
    """The folders to search, and the alternatives that `-o` separates."""
    roots: list[str] = []
    branches: list[list[Term]] = [[]]
    depth = 0
    rest = iter(args)
    for word in rest:
        if branches == [[]] and not word.startswith(("-", "(", "!")):
            roots.append(word.rstrip("/"))
        elif word in ("-o", "-or") and not depth:
            branches.append([])
        elif word not in _LINK_OPTIONS:
            depth += _NESTING.get(word, 0)
            term = [word]
            while word in _RUNNERS and (argument := next(rest, ";")) not in (";", "+"):
                term.append(argument)
            branches[-1].append(term)
    return roots[:_MOST_PATHS] or ["."], branches


def _narrows(term: Term, value: str, negated: bool) -> bool:
    """Leaving out some names narrows nothing."""
    test = term[0]
    if test in _RUNNERS:
        return "".join(term[1:2]) in _TESTERS
    if test == "-type":
        return not negated and value not in ("f", "d")
    if test in (*_NAMES, *_PATHS, "-regex"):
        return not negated and value != "*"
    return test.startswith("-") and test[1:].isalpha() and test not in _WIDE.split()


def _narrowing_tests(terms: list[Term]) -> list[Test]:
    words = ["", *(term[0] for term in terms), ""]
    tests = []
    negated_depth = 0
    for before, term, value in zip(words, terms, words[2:], strict=False):
        negated = negated_depth != 0 or before in ("!", "-not")
        if negated:
            negated_depth += _NESTING.get(term[0], 0)
        if _narrows(term, value, negated):
            tests.append((term[0], value))
    return tests[:_MOST_TESTS]


def _named(name: str, expression: str, root: str) -> list[str]:
    globs = [f"{root}/*/{name}" if "-mindepth 2" in expression else f"{root}/{name}"]
    # A git hook is the one deep match that matters.
    if name.rstrip("*") in _HOOKS and ".git" not in expression:
        globs.append(f"{root.removesuffix('.git') or '.'}/.git/hooks/{name}")
    return globs


def _globs(tests: list[Test], expression: str, root: str) -> list[str]:
    """A match deep down is judged as if it lay right in `root`."""
    if not tests:
        spares_root = "-mindepth" in expression or "-type" in expression
        return [f"{root}/*" if spares_root else root or "/"]
    globs = []
    for test, value in tests:
        if test in _NAMES:
            globs += _named(value, expression, root)
        elif test in _PATHS and value.startswith(f"{root}/"):
            globs.append(value)
        elif test in _PATHS:
            globs.append(f"{root}/{value.lstrip('*/')}")
    return globs or [f"{root}/{UNKNOWN}"]


def _passing(terms: list[Term], roots: list[str]) -> list[str]:
    tests = _narrowing_tests(terms)
    expression = " ".join(term[0] for term in terms)
    globs: list[str] = []
    for root in roots:
        if len(globs) < _MOST_PATHS:
            globs += _globs(tests, expression, root)
    return globs[:_MOST_PATHS]


def _actions(args: list[str]) -> list[tuple[Term, list[str]]]:
    """Each action, with the paths that get as far as it. With none, find prints."""
    roots, branches = _split(args)
    actions: list[tuple[Term, list[str]]] = []
    for branch in branches:
        for at, term in enumerate(branch):
            if term[0] in _ACTIONS and len(actions) < _MOST_ACTIONS:
                actions.append((term, _passing(branch[:at], roots)))
    if actions:
        return actions
    return [(["-print"], _passing(each, roots)) for each in branches[:_MOST_ACTIONS]]


def found(args: list[str]) -> list[str]:
    printed = []
    for action, paths in _actions(args):
        printed += paths if action[0] in _PRINTERS else [UNKNOWN]
    return printed


def commands(args: list[str]) -> list[list[str]]:
    """`-delete` counts as `rm`."""
    run = []
    for action, paths in _actions(args):
        words = ["rm", "-r", "{}"] if action == ["-delete"] else action[1:]
        for path in paths if words else ():
            run.append([word.replace("{}", path) for word in words])
    return run
