"""However the probe ends a test, its fixtures give back what they took."""

import pytest

from gates.probe import pool
from gates.probe.warm import pytest as warm_pytest
from tests.probe.projects import NEW, OLD, PYTEST, probe, probe_within, start

LOCKED = """\
import os, time, pytest
from shop import fee
@pytest.fixture
def lock():
    open(os.environ["LOCK"], "x").close()
    yield
    os.remove(os.environ["LOCK"])
"""


@pytest.fixture
def lock(blank, tmp_path):
    blank.machine.env["LOCK"] = str(tmp_path / "lock")
    return tmp_path / "lock"


@pytest.mark.parametrize("waiting", ["pass", "__import__('time').sleep(600)"])
def test_on_a_version_that_never_ends(blank, lock, monkeypatch, waiting):
    monkeypatch.setattr(warm_pytest, "SPARE_CPU_SECONDS", 0.3)
    monkeypatch.setattr(pool, "GRACE_SECONDS", 2)
    code = f"def fee(n):\n while True:\n  if n:\n   break\n  {waiting}\n"
    tests = LOCKED + "def test_fee(lock): fee(1)\n"
    start(blank, {}, {"shop.py": code, "test_a.py": tests}, PYTEST)
    result = probe_within(60, blank, monkeypatch, PYTEST)
    assert (result["status"], result["breaks"]["caught"]) == ("ran", 1)
    assert not lock.exists()


UNITTEST = """\
class Test(__import__("unittest").TestCase):
    def setUp(self): open(os.environ["LOCK"], "x").close()
    def tearDown(self): os.remove(os.environ["LOCK"])
    def test_slow(self): time.sleep(600)
"""
STOPPED_IN_TEARDOWN = """\
@pytest.fixture
def lock():
    open(os.environ["LOCK"], "x").close()
    yield
    parent = os.getppid()
    while os.getppid() == parent:  # The stop ends the parent.
        time.sleep(0.01)
    os.remove(os.environ["LOCK"])
def test_quick(lock): pass
"""


@pytest.mark.parametrize(
    "test",
    ["def test_slow(lock): time.sleep(600)\n", UNITTEST, STOPPED_IN_TEARDOWN],
    ids=["a fixture", "unittest", "in the teardown"],
)
def test_in_an_unchanged_test_that_is_too_slow_to_ask(blank, lock, test):
    slow = LOCKED + test
    changed = "from shop import fee\ndef test_fee(): assert fee(101) == 0 < fee(1)\n"
    base = {"shop.py": OLD, "test_shop.py": slow}
    result = probe(start(blank, base, {"shop.py": NEW, "test_a.py": changed}, PYTEST))
    assert [one["how"] for one in result["survivors"]] == ["boundary-moved"]
    assert not lock.exists()


def test_where_a_line_that_seemed_unreached_is_reached(blank, lock):
    """Only the plain command gets there, and its test swallows all that is raised."""
    tests = f"""{LOCKED}
def test_fee(lock):
    assert fee(1) == 5
    if not hasattr(__import__("builtins"), "__gates_reached__"):
        try: fee(101)
        except BaseException: pass
"""
    result = probe(start(blank, {}, {"shop.py": NEW, "test_a.py": tests}, PYTEST))
    assert result["status"] == "ran" and not lock.exists()
    assert "unreached" not in [one["how"] for one in result["survivors"]]
