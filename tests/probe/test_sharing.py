"""Tests that meet in a file outside their checkouts."""

import pytest

from gates.probe import workers
from tests.probe.projects import NEW, OLD, PYTEST, QUICK, probe, probe_within, start

WRITES_THEN_READS = """\
import os, pathlib, time
from shop import fee
shared = pathlib.Path(os.environ["SHARED"])  # "/tmp/out", say
def test_fee():
    mine = shared / f"running-{os.getpid()}"
    mine.touch()
    (shared / "out").write_text(str([fee(20), fee(101)]))
    time.sleep(0.05)
    if len(list(shared.glob("running-*"))) > 1:
        (shared / "met").touch()
    mine.unlink()
    assert (shared / "out").read_text() == "[5, 0]"
if __name__ == "__main__":
    test_fee()
"""
LEAVES_A_TABLE = """\
import os, sqlite3
from shop import fee
def test_fee():
    path = os.environ["SHARED"] + "/shop.db"
    sqlite3.connect(path).execute("create table fees (amount)")
    assert fee(101) == 0
    os.remove(path)
"""


@pytest.fixture
def shared(blank, tmp_path):
    blank.machine.env["SHARED"] = str(tmp_path / "shared")
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared"


@pytest.mark.parametrize(
    ("command", "slow_after"), [(PYTEST, 0), (PYTEST, 60), (QUICK, 60)]
)
def test_versions_take_turns_at_a_file(blank, shared, monkeypatch, command, slow_after):
    monkeypatch.setattr(workers, "SECONDS_OF_SLOW_TESTS", slow_after)
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    monkeypatch.setattr(workers, "_VERSIONS_FOR_ANOTHER_WORKER", (1,))
    change = {"shop.py": NEW, "test_shop.py": WRITES_THEN_READS}
    start(blank, {"shop.py": OLD}, change, command)
    result = probe_within(60, blank, monkeypatch, command)
    assert [one["how"] for one in result["survivors"]] == ["boundary-moved"]
    assert not (shared / "met").exists()


def test_what_a_failed_version_leaves_does_not_make_the_change_fail(blank, shared):
    change = {"shop.py": NEW, "test_shop.py": LEAVES_A_TABLE}
    start(blank, {"shop.py": OLD}, change, PYTEST)
    assert probe(blank)["status"] == "flaky"
