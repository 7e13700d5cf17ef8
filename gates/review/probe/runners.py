"""What the probe knows about test runners: which one a project uses, what to give it, and how to read its end."""

import os
import posixpath
import re
from collections.abc import Sequence

TESTS = "{tests}"
_COMMANDS = {
    "pytest": ("pytest", "-q", "-x", TESTS),
    "jest": ("jest", "--bail", "--coverage=false", "--runTestsByPath", TESTS),
    "vitest": ("vitest", "run", "--bail=1", "--coverage.enabled=false", TESTS),
    "go": ("go", "test", "-count=1", "-failfast", TESTS),
    "cargo": ("cargo", "test", "--quiet"),
}
# Files at the top of a project, and what in them shows the runner.
_MARKS = {
    "pytest": (
        r"pytest\.(ini|toml)|conftest\.py",
        r"pyproject\.toml|setup\.(cfg|py)|tox\.ini|Pipfile|.*requirements.*\.(txt|in)",
        r"(?m)^[^#\n]*\bpytest\b",
    ),
    "jest": (r"jest\.config\.\w+", r"package\.json", r'"jest"\s*:'),
    "vitest": (r"vitest\.(config|workspace)\.\w+", r"package\.json", r'"vitest"\s*:'),
    "go": (r"go\.mod", "", ""),
    "cargo": (r"Cargo\.toml", "", ""),
}
_PYTEST_INI = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_WITH_COVERAGE = r"(?m)^addopts\b.*(\n[ \t].*)*--cov\b"
SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_READS = {"pytest": (".py",), "unittest": (".py",), "go": (".go",), "cargo": (".rs",)}
_READS_SCRIPTS = ("jest", "vitest", "mocha", "node")
_DID_NOT_LOAD = (
    rb"(?m)ERROR collecting |errors? during collection|while loading conftest|Failed to import test module"
    rb"|^[E#]?[ \t]*(Syntax|Indentation|Tab|Import|ModuleNotFound)Error\b"
    rb"|Test suite failed to run|Failed Suites|Cannot find module|ERR_MODULE_NOT_FOUND"
    rb"|\[(build|setup) failed\]|could not compile|COMPILATION ERROR|Compilation failed|Build FAILED"
    rb"|^\S+:\d+:\d+: (fatal )?error: |undefined reference to"
)


def _mentions(path: str, pattern: str) -> bool:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return bool(re.search(pattern, file.read(1 << 20)))
    except OSError:
        return False


def detect_command(top: str) -> tuple[str, ...]:
    """The probe command for the project in `top`; empty unless exactly one known runner is in use."""
    names = [*os.listdir(top), *(["conftest.py"] if os.path.isfile(os.path.join(top, "tests", "conftest.py")) else [])]
    found = [
        runner
        for runner, (own_file, shared_file, mention) in _MARKS.items()
        for name in names
        if re.fullmatch(own_file, name)
        or (re.fullmatch(shared_file, name) and _mentions(os.path.join(top, name), mention))
    ]
    if len(set(found)) != 1:
        return ()
    if found[0] == "pytest" and any(_mentions(os.path.join(top, name), _WITH_COVERAGE) for name in _PYTEST_INI):
        return (*_COMMANDS["pytest"][:-1], "--no-cov", TESTS)  # A few tests never reach a coverage threshold.
    return _COMMANDS[found[0]]


def runner_of(command: Sequence[str]) -> str | None:
    return next((name for name in map(os.path.basename, command) if name in _READS or name in _READS_SCRIPTS), None)


def with_tests(command: Sequence[str], tests: Sequence[str]) -> list[str]:
    """The command with `{tests}` filled in. If the runner can take none of the files, it runs its whole suite."""
    runner = runner_of(command)
    if runner:
        tests = [path for path in tests if path.endswith(_READS.get(runner, SCRIPTS))]
    if runner == "go":
        words = sorted({f"./{posixpath.dirname(path)}" for path in tests}) or ["./..."]
    elif runner == "cargo":
        words = []  # It takes names, not files.
    else:
        words = [f"./{path}" if path.startswith(("-", "@")) else path for path in tests]
    return [filled for word in command for filled in (words if word == TESTS else [word])]


def did_not_load(output: bytes) -> bool:
    """Whether a failed run says that the code did not compile or import, so that no test judged it."""
    return bool(re.search(_DID_NOT_LOAD, re.sub(rb"\x1b\[[\d;]*m", b"", output)))
