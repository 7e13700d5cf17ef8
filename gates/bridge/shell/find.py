"""What `find` finds, as globs, and what it runs on them."""

from gates.bridge.answer import UNKNOWN

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_NARROWING = ("-regex", "-iregex", "-empty", "-size", "-newer", "-user", "-perm", "-inum", "-lname", "-xtype", "-links")


def _split(args: list[str]) -> tuple[list[str], list[str], list[list[str]]]:
    """The folders to search, the tests, and the commands to run."""
    roots: list[str] = []
    tests: list[str] = []
    commands: list[list[str]] = []
    rest = iter(args)
    for word in rest:
        if word in _RUNNERS:
            commands.append([])
            while (word := next(rest, ";")) not in (";", "+"):
                commands[-1].append(word)
        elif tests or word.startswith(("-", "(", "!")):
            tests += [word] if tests or word not in ("-H", "-L", "-P", "-E", "-x") else []
        else:
            roots.append(word)
    return roots or ["."], tests, commands


def _patterns(tests: list[str], root: str) -> list[str]:
    """A match deep down is judged as if it lay right in `root`. Negated and pruned tests narrow nothing."""
    if "-prune" in tests and "-o" in tests[tests.index("-prune") :]:
        tests = tests[tests.index("-o", tests.index("-prune")) :]
    named, narrowed = [], False
    for before, test, value in zip(["", *tests], tests, [*tests[1:], ""], strict=False):
        if before in ("!", "-not") or value == "*":
            continue
        if test in ("-name", "-iname"):
            named.append(f"{root}/{value}")
            if value.startswith(("pre-commit", "pre-push", "pre-*")) and ".git" not in "".join(
                tests
            ):  # The one deep match that matters.
                named.append(f"{root.removesuffix('.git') or '.'}/.git/hooks/{value}")
        elif test in ("-path", "-ipath", "-wholename"):
            named.append(value if value.startswith(f"{root}/") else f"{root}/{value.lstrip('*/')}")
        elif test.startswith(_NARROWING) or test.endswith(("time", "min")) or (test, value) == ("-type", "l"):
            narrowed = True
    if named or narrowed:
        return named or [f"{root}/{UNKNOWN}"]
    return [f"{root}/*"] if "-mindepth" in tests or "-type" in tests else [root or "/"]


def found(args: list[str]) -> list[str]:
    roots, tests, _ = _split(args)
    return [pattern for root in roots[:100] for pattern in _patterns(tests[:200], root.rstrip("/"))]


def commands(args: list[str]) -> list[list[str]]:
    """`-delete` counts as `rm`."""
    _, tests, templates = _split(args)
    templates += [["rm", "-r", "{}"]] if "-delete" in tests else []
    paths = found(args)[:100]
    return [[word.replace("{}", path) for word in template] for template in templates[:20] for path in paths]
