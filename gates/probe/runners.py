"""What the probe knows about test runners. To add one, add a row to `RUNNERS`.

Any other command works too, as long as it exits 0 when the tests pass.
"""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gates.probe.changed import Source
from gates.probe.outlines import tests_in
from gates.probe.syntax import SCRIPTS
from gates.probe.warm.pytest import WarmPytest
from gates.probe.warm.runner import WarmRunner
from gates.probe.warm.vitest import WarmVitest

TESTS = "{tests}"
_TEST_NAME = r"test_.*|.*[._](test|spec)\.\w+|tests?\.\w+"
_HELPER = r"(^|/)(testdata|_*fixtures_*|__mocks__|__snapshots__)/|(^|/)conftest\.py$"
_PYTEST_INI = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_WITH_COVERAGE = r"(?m)^addopts\b.*(\n[ \t].*)*--cov\b"


def _as_paths(tests: Sequence[str]) -> list[str]:
    return [f"./{path}" if path.startswith(("-", "@")) else path for path in tests]


def _as_go_packages(tests: Sequence[str]) -> list[str]:
    return sorted({f"./{posixpath.dirname(path)}" for path in tests}) or ["./..."]


def _as_nothing(_: Sequence[str]) -> list[str]:
    return []


class Runner(NamedTuple):
    program: str  # the word in a command that shows it
    endings: tuple[str, ...]  # of the test files that it can run
    arguments: Callable[[Sequence[str]], list[str]] = _as_paths  # for `{tests}`
    counts_tests: bool = True  # Its output says how many passed and were skipped.
    uses_every_core: bool = False
    warm: type[WarmRunner] | None = None
    # For `gates init`: its command, and the files at a project's top that show it.
    command: tuple[str, ...] = ()
    own_files: str = ""
    shared_files: str = ""  # only if they hold `mention`
    mention: str = ""


RUNNERS = (
    Runner(
        "pytest",
        (".py",),
        warm=WarmPytest,
        command=("pytest", "-q", "-x", TESTS),
        own_files=r"pytest\.(ini|toml)|(tests/)?conftest\.py",
        shared_files=r"pyproject\.toml|setup\.(cfg|py)|tox\.ini|Pipfile"
        r"|.*requirements.*\.(txt|in)",
        mention=r"(?m)^[^#\n]*\bpytest\b",
    ),
    Runner("unittest", (".py",), counts_tests=False),
    Runner(
        "jest",
        SCRIPTS,
        command=("jest", "--bail", "--coverage=false", "--runTestsByPath", TESTS),
        own_files=r"jest\.config\.\w+",
        shared_files=r"package\.json",
        mention=r'"jest"\s*:',
    ),
    Runner(
        "vitest",
        SCRIPTS,
        warm=WarmVitest,
        command=("vitest", "run", "--bail=1", "--coverage.enabled=false", TESTS),
        own_files=r"vitest\.(config|workspace)\.\w+",
        shared_files=r"package\.json",
        mention=r'"vitest"\s*:',
    ),
    Runner("mocha", SCRIPTS, counts_tests=False),
    Runner("node", SCRIPTS),
    Runner(
        "go",
        (".go",),
        arguments=_as_go_packages,
        counts_tests=False,
        command=("go", "test", "-count=1", "-failfast", TESTS),
        own_files=r"go\.mod",
    ),
    Runner(
        "cargo",
        (".rs",),
        arguments=_as_nothing,  # It takes names, not files.
        uses_every_core=True,
        command=("cargo", "test", "--quiet", "--workspace"),
        own_files=r"Cargo\.toml",
    ),
)
_BY_PROGRAM = {runner.program: runner for runner in RUNNERS}
_UNKNOWN = Runner("", endings=("",), counts_tests=False)


def runner_of(command: Sequence[str]) -> Runner:
    """For a command that names none, one that is handed any file."""
    for word in map(os.path.basename, command):
        if word in _BY_PROGRAM:
            return _BY_PROGRAM[word]
    return _UNKNOWN


def _mentions(top: str, name: str, pattern: str) -> bool:
    path = os.path.join(top, name)
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return bool(re.search(pattern, file.read(1 << 20)))
    except OSError:
        return False


def _is_in_use(runner: Runner, top: str, names: Sequence[str]) -> bool:
    if any(re.fullmatch(runner.own_files, name) for name in names):
        return True
    shared = [name for name in names if re.fullmatch(runner.shared_files, name)]
    return any(_mentions(top, name, runner.mention) for name in shared)


def detect_command(top: str) -> tuple[str, ...]:
    """For the project in `top`. Empty unless exactly one known runner is in use."""
    names = os.listdir(top)
    if os.path.isfile(os.path.join(top, "tests", "conftest.py")):
        names.append("tests/conftest.py")
    in_use = [runner for runner in RUNNERS if _is_in_use(runner, top, names)]
    if len(in_use) != 1:
        return ()
    command = in_use[0].command
    measures_coverage = any(_mentions(top, ini, _WITH_COVERAGE) for ini in _PYTEST_INI)
    if command[0] == "pytest" and measures_coverage:
        # A few tests never reach a coverage threshold.
        return (*command[:-1], "--no-cov", TESTS)
    return command


def with_tests(command: Sequence[str], tests: Sequence[str]) -> list[str]:
    """Fills in `{tests}`. A runner that can take none of them runs its whole suite."""
    runner = runner_of(command)
    words = runner.arguments([path for path in tests if path.endswith(runner.endings)])
    argv = []
    for word in command:
        if word == TESTS:
            argv += words
        else:  # Inside a longer word, it is for a shell.
            argv.append(word.replace(TESTS, shlex.join(words)))
    return argv


def is_test_file(path: str, text: bytes) -> bool:
    """Not a helper or a fixture."""
    if re.search(_HELPER, path):
        return False
    has_the_name = re.fullmatch(_TEST_NAME, posixpath.basename(path))
    return bool(has_the_name or tests_in(path, text))


def tests_to_run(command: Sequence[str], changed: Sequence[Source]) -> list[str] | None:
    """Empty for the whole suite. None if all were deleted or are another runner's."""
    runner = runner_of(command)
    present = [source for source in changed if not source.is_deleted]
    tests = [source.path for source in present if is_test_file(source.path, source.new)]
    helpers = [source.path for source in present if source.path not in tests]
    ours = [path for path in tests if path.endswith(runner.endings)]
    if ours:
        return ours
    if not helpers:
        return None
    return helpers if runner is _UNKNOWN else []
