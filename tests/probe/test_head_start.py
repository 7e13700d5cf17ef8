"""Confirming a guess early changes when the plain command runs, and never a result."""

import pytest

from gates.probe import workers
from gates.probe.warm import pytest_samples
from tests.probe.projects import NEW, OLD, PYTEST, as_pytest, probe_within, start

CHANGED = as_pytest("fee(101) == 0")
HELPERS = """
import os, pathlib, time
SHARED = pathlib.Path(os.environ["SHARED"])
IS_PLAIN = not hasattr(__import__("builtins"), "__gates_reached__")
if IS_PLAIN:
    os.mkfifo(SHARED / f"plain-{os.getpid()}")  # which the probe takes for no sharing
def wait_for_a_plain_run():
    deadline = time.monotonic() + 20
    while not any(SHARED.glob("plain-*")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
def test_slow():
    time.sleep(0 if IS_PLAIN else 1.01)
"""


@pytest.fixture
def probe_slow_tests(blank, monkeypatch, tmp_path):
    """With unchanged tests that lie past the scout's time. It counts the plain runs."""
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    monkeypatch.setattr(workers, "SECONDS_OF_SLOW_TESTS", 0)
    monkeypatch.setattr(pytest_samples, "_SECONDS_OF_NEAREST_TESTS", 1.0)
    (tmp_path / "shared").mkdir()
    blank.machine.env["SHARED"] = str(tmp_path / "shared")

    def run(far_tests):
        unchanged = "from shop import fee\n" + HELPERS + far_tests
        base = {"shop.py": OLD, "test_a.py": unchanged}
        start(blank, base, {"shop.py": NEW, "test_a.py": CHANGED + unchanged}, PYTEST)
        result = probe_within(60, blank, monkeypatch, PYTEST)
        return result, len(list((tmp_path / "shared").glob("plain-*")))

    return run


def hows(result):
    return [one["how"] for one in result["survivors"]]


def test_a_survivor_is_confirmed_during_the_first_run(probe_slow_tests):
    result, plain_runs = probe_slow_tests("def test_far(): wait_for_a_plain_run()\n")
    assert (hows(result), plain_runs) == (["boundary-moved"], 1)


def test_a_wrong_guess_is_not_reported(probe_slow_tests):
    far = "def test_far():\n wait_for_a_plain_run()\n assert fee(100) == 5\n"
    result, _ = probe_slow_tests(far)
    assert (result["status"], hows(result)) == ("ran", [])


def test_a_guess_that_passes_does_not_hide_a_test_that_the_change_breaks(
    probe_slow_tests,
):
    far = "def test_far():\n wait_for_a_plain_run()\n assert fee(100) == 0\n"
    assert probe_slow_tests(far)[0]["status"] == "failing"


def test_a_first_run_that_fails_in_company_is_repeated_alone(probe_slow_tests):
    far = """\
def test_far():
    wait_for_a_plain_run()
    if not (IS_PLAIN or (SHARED / "failed").exists()):
        os.mkfifo(SHARED / "failed")
        assert False
"""
    result, plain_runs = probe_slow_tests(far)
    assert (hows(result), plain_runs) == (["boundary-moved"], 2)
