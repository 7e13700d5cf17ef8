"""What a test runner's output says beyond its exit code."""

import os
import re

from gates.system.processes import Finished

_PYTEST_COLLECTED_NONE = 5  # its exit code, also when whole files are skipped
_COLOUR = rb"\x1b\[[\d;]*m"
_DID_NOT_LOAD = (
    rb"ERROR collecting |errors? during collection|while loading conftest"
    rb"|Failed to import test module"
    rb"|^[E#]?[ \t]*(Syntax|Indentation|Tab|Import|ModuleNotFound)Error\b"
    rb"|Test suite failed to run|Failed Suites|Cannot find module|ERR_MODULE_NOT_FOUND"
    rb"|^(# )?(Reference|Type)Error\b(.*\n){1,20}(# )?Node\.js v"
    rb"|\[(build|setup) failed\]|could not compile|COMPILATION ERROR"
    rb"|Compilation failed|Build FAILED"
    rb"|^\S+:\d+:\d+: (fatal )?error: |undefined reference to"
)
_NO_TESTS = (
    rb"^[= ]*(no tests ran|\d+ deselected) in |^No tests found|^No test files found"
    rb"|^Ran 0 tests in "
)
_SKIPPED = rb"\b[1-9]\d* (skipped|ignored;)|^\S+ skipped [1-9]"
_PASSED = rb"[1-9]\d* (passed|passing)|\bpass [1-9]"
_OWN_MISTAKE = (
    rb"ERROR at setup of |^%s:\d+: NameError|\bReferenceError: "
    rb"|async def functions are not natively supported"
)


def output_of(run: Finished) -> bytes:
    return run.stdout + run.stderr


def _says(run: Finished, pattern: bytes) -> bool:
    plain = re.sub(_COLOUR, b"", output_of(run))
    return bool(re.search(pattern, plain, re.MULTILINE))


def did_not_load(run: Finished) -> bool:
    """The code did not compile or import, so no test judged it."""
    return _says(run, _DID_NOT_LOAD)


def found_no_tests(run: Finished) -> bool:
    """pytest says the same after an error of usage, for which it exits 4."""
    return run.code != 4 and _says(run, _NO_TESTS)


def skipped_everything(run: Finished) -> bool:
    if run.code not in (0, _PYTEST_COLLECTED_NONE):
        return False
    return _says(run, _SKIPPED) and not _says(run, _PASSED)


def stops_on_own_mistake(run: Finished, test_path: str) -> bool:
    """The test uses a name or a fixture that does not exist."""
    return _says(run, _OWN_MISTAKE % re.escape(os.fsencode(test_path)))
