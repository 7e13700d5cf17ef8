"""The base's tests on the new code, with a command that cannot name a failing test."""

import pytest

from tests.probe.projects import BOTH_BRANCHES, NEW, OLD, probe, start

FLAT = "from shop import fee\n\nassert fee(101) == 5\n"


def bent(clone, old_test, new_code=NEW, new_test=BOTH_BRANCHES):
    base = {"shop.py": OLD, "test_a.py": old_test}
    result = probe(start(clone, base, {"shop.py": new_code, "test_a.py": new_test}))
    return [(test["path"], test["loads"]) for test in result["bent_tests"]]


def test_a_changed_expectation_is_reported(blank):
    assert bent(blank, FLAT) == [("test_a.py", True)]


@pytest.mark.parametrize("check", ["fee(1) == 5", "fee(101) == 7"])
def test_one_that_still_holds_or_never_did_is_not(blank, check):
    assert bent(blank, f"from shop import fee\n\nassert {check}\n") == []


def test_a_file_that_no_longer_loads_is_told_apart(blank):
    renamed = (text.replace("fee", "cost") for text in (NEW, BOTH_BRANCHES))
    assert bent(blank, FLAT, *renamed) == [("test_a.py", False)]
