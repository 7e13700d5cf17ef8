"""What the probe knows about test runners: which one a project uses, what to give it, and how to read its end."""

import os
import posixpath
import re
import shlex
from collections.abc import Sequence

from gates.probe.changed import Source
from gates.probe.signs import tests_in
from gates.probe.syntax import SCRIPTS
from gates.repo.trees import ABSENT

TESTS = "{tests}"
COMMANDS = {
    "pytest": ("pytest", "-q", "-x", TESTS),
    "jest": ("jest", "--bail", "--coverage=false", "--runTestsByPath", TESTS),
    "vitest": ("vitest", "run", "--bail=1", "--coverage.enabled=false", TESTS),
    "go": ("go", "test", "-count=1", "-failfast", TESTS),
    "cargo": ("cargo", "test", "--quiet", "--workspace"),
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
_READS = {"pytest": (".py",), "unittest": (".py",), "go": (".go",), "cargo": (".rs",)}
_READS_SCRIPTS = ("jest", "vitest", "mocha", "node")
_TEST_NAME = r"test_.*|.*[._](test|spec)\.\w+|tests?\.\w+"
_HELPER = r"(^|/)(testdata|_*fixtures_*|__mocks__|__snapshots__)/|(^|/)conftest\.py$"
_DID_NOT_LOAD = (
    rb"(?m)ERROR collecting |errors? during collection|while loading conftest|Failed to import test module"
    rb"|^[E#]?[ \t]*(Syntax|Indentation|Tab|Import|ModuleNotFound)Error\b"
    rb"|Test suite failed to run|Failed Suites|Cannot find module|ERR_MODULE_NOT_FOUND"
    rb"|^(# )?(Reference|Type)Error\b(.*\n){1,20}(# )?Node\.js v"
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
    names = [
        *os.listdir(top),
        *(
            ["conftest.py"]
            if os.path.isfile(os.path.join(top, "tests", "conftest.py"))
            else []
        ),
    ]
    found = [
        runner
        for runner, (own_file, shared_file, mention) in _MARKS.items()
        for name in names
        if re.fullmatch(own_file, name)
        or (
            re.fullmatch(shared_file, name)
            and _mentions(os.path.join(top, name), mention)
        )
    ]
    if len(set(found)) != 1:
        return ()
    if found[0] == "pytest" and any(
        _mentions(os.path.join(top, name), _WITH_COVERAGE) for name in _PYTEST_INI
    ):
        return (
            *COMMANDS["pytest"][:-1],
            "--no-cov",
            TESTS,
        )  # A few tests never reach a coverage threshold.
    return COMMANDS[found[0]]


def runner_of(command: Sequence[str]) -> str | None:
    return next(
        (
            name
            for name in map(os.path.basename, command)
            if name in _READS or name in _READS_SCRIPTS
        ),
        None,
    )


def reads(runner: str | None, path: str) -> bool:
    return runner is None or path.endswith(_READS.get(runner, SCRIPTS))


def with_tests(command: Sequence[str], tests: Sequence[str]) -> list[str]:
    """The command with `{tests}` filled in. If the runner can take none of the files, it runs its whole suite."""
    runner = runner_of(command)
    tests = [path for path in tests if reads(runner, path)]
    if runner == "go":
        words = sorted({f"./{posixpath.dirname(path)}" for path in tests}) or ["./..."]
    elif runner == "cargo":
        words = []  # It takes names, not files.
    else:
        words = [f"./{path}" if path.startswith(("-", "@")) else path for path in tests]
    quoted = shlex.join(words)  # Inside a longer word, it is for a shell.
    return [
        filled
        for word in command
        for filled in (words if word == TESTS else [word.replace(TESTS, quoted)])
    ]


def command_for(command: Sequence[str], changed: Sequence[Source]) -> list[str]:
    """What runs the changed tests. Empty if they were all deleted, or are for another runner."""
    runner = runner_of(command)
    present = {
        test.path: bool(tests_in(test.path, test.new))
        for test in changed
        if test.file.new.mode != ABSENT
    }
    helpers = {path for path in present if re.search(_HELPER, path)}
    ours = [
        path
        for path, has_tests in present.items()
        if reads(runner, path) or path in helpers or not has_tests
    ]
    runnable = [
        path
        for path in ours
        if path not in helpers
        and (present[path] or re.fullmatch(_TEST_NAME, posixpath.basename(path)))
    ]
    return with_tests(command, runnable if runnable or runner else ours) if ours else []


def _says(output: bytes, pattern: bytes) -> bool:
    return bool(re.search(pattern, re.sub(rb"\x1b\[[\d;]*m", b"", output)))


def did_not_load(output: bytes) -> bool:
    """Whether a failed run says that the code did not compile or import, so that no test judged it."""
    return _says(output, _DID_NOT_LOAD)


def ran_nothing(command: Sequence[str], output: bytes) -> bool:
    """Whether a passing run of a known runner says that it skipped every test."""
    skipped = _says(output, rb"(?m)\b[1-9]\d* (skipped|ignored;)|^\S+ skipped [1-9]")
    counts = runner_of(command) in ("pytest", "jest", "vitest", "node", "cargo")
    return (
        counts
        and skipped
        and not _says(output, rb"[1-9]\d* (passed|passing)|\bpass [1-9]")
    )


def found_no_tests(output: bytes) -> bool:
    return _says(output, rb"no tests ran|No tests found|No test files found")


def test_is_broken(path: str, output: bytes) -> bool:
    own = re.escape(os.fsencode(path))
    return _says(output, rb"ERROR at setup of |%s:\d+: NameError" % own)
