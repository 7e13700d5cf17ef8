"""Checks that reviewers attach to findings, with the project's real tests."""

import json
import re
import sys

import pytest

from tests.reviews.scene import (
    FINDING,
    INSISTING,
    QA,
    REJECTING,
    RESOLVING,
    Replay,
    behave,
    calls,
    last_packet,
    predicates,
    with_reviewers,
    with_scripts,
)
from tests.scenes import built_once
from tests.world import PASSING, POLICY

COMMAND = [sys.executable, "-S", "-m", "unittest", "{tests}"]
PROBE = f"[probe]\ncommand = {json.dumps(COMMAND)}\n"
WRONG = "def add(a, b):\n    return abs(a) + b\n"


def unittest_of(claim):
    return (
        "import unittest\nfrom src.app import add\n\n\nclass T(unittest.TestCase):\n"
        f"    def test_it(self):\n        self.assertTrue({claim})\n"
    )


CHANGE = {
    "tests/__init__.py": "",
    "src/app.py": WRONG,
    "tests/test_app.py": unittest_of("add(1, 1) == 2"),
}


def claiming(claim):
    check = {"kind": "test", "path": "tests/test_sign.py", "new": unittest_of(claim)}
    return {**REJECTING, "findings": [{**FINDING, "check": check}]}


TRUE, FALSE = claiming("add(-1, 1) == 0"), claiming("add(2, 2) == 4")


@pytest.fixture
@built_once
def buggy(blank):
    with_scripts(blank, panel=(QA,), more=PROBE).stage(CHANGE)
    blank.gates("probe")
    return blank


def proofs(clone):
    return [finding.get("proof") for finding in predicates(clone)[QA]["findings"]]


def test_a_failing_test_is_proof_is_handed_over_and_is_run_again(buggy):
    behave(buggy, QA, TRUE, RESOLVING)
    said = buggy.gates("review", code=1, cwd="src").stdout
    assert "qa-1.1 important (reproduced) src/app.py:2" in said
    assert proofs(buggy) == ["reproduced"] and calls(buggy) == 1
    assert "(reproduced)" in buggy.gates("check", code=1).output
    keep = re.search("To keep its failing test: (.*)", said)[1]
    buggy.run("sh", "-c", keep, cwd="src", code=0)
    kept = (buggy.path / "tests/test_sign.py").read_text()
    assert kept == TRUE["findings"][0]["check"]["new"]
    buggy.stage({"src/app.py": WRONG.replace("abs(a)", "a")})
    buggy.gates("review")
    assert "qa-1.1 on this version, and it does not reproduce" in last_packet(buggy)
    (finding,) = predicates(buggy)[QA]["findings"]
    assert finding["status"] == "resolved" and "check" not in finding


def test_a_check_travels_in_the_record(buggy):
    behave(buggy, QA, TRUE, INSISTING)
    buggy.gates("review", code=1)
    buggy.run("rm", "-r", ".git/gates")
    buggy.stage({"src/app.py": f"# No fix.\n{WRONG}"})
    buggy.gates("review", code=1)
    assert "still reproduces" in last_packet(buggy) and proofs(buggy) == ["reproduced"]


def test_an_edit_that_no_test_notices_is_proof(buggy):
    check = {"kind": "edit", "path": "src/app.py", "old": "+ b", "new": "+ a"}
    behave(buggy, QA, {**REJECTING, "findings": [{**FINDING, "check": check}]})
    assert "To keep" not in buggy.gates("review", code=1).stdout
    assert proofs(buggy) == ["reproduced"]


@pytest.mark.parametrize(
    ("second", "code", "expected"),
    [
        (PASSING, 0, []),
        (FALSE, 1, ["not reproduced"]),
        ("No report.", 1, ["not reproduced"]),
    ],
)
def test_a_check_that_does_not_reproduce_goes_back_once(buggy, second, code, expected):
    behave(buggy, QA, FALSE, second)
    buggy.gates("review", code=code)
    assert calls(buggy) == 2 and proofs(buggy) == expected
    assert "The test passes on the change" in last_packet(buggy)


def test_a_check_that_does_not_load_can_be_mended(buggy):
    behave(buggy, QA, claiming("("), TRUE)
    buggy.gates("review", code=1)
    assert "SyntaxError" in last_packet(buggy) and proofs(buggy) == ["reproduced"]


def test_with_no_test_command_no_check_is_offered_or_run(topic):
    topic.stage(CHANGE)
    behave(topic, QA, TRUE)
    assert "(unchecked)" in topic.gates("review", code=1).stdout
    assert '"check"' not in last_packet(topic) and calls(topic) == 1


def test_a_hook_runs_no_check_and_the_printed_command_does(blank, tmp_path):
    with_reviewers(blank, policy=POLICY + PROBE).stage(CHANGE)
    blank.gates("prepare")
    ran = tmp_path / "ran"
    Replay(blank).review(QA, claiming(f"open({str(ran)!r}, 'w').close()"))
    blank.gates("check", code=1)
    said = blank.gates("report", code=1).stdout
    assert "(unchecked)" in said and not ran.exists()
    blank.run("sh", "-c", re.search("findings reproduce: (.*)", said)[1], code=0)
    assert "(reproduced)" in blank.gates("report", code=1).stdout and ran.exists()


def test_a_check_with_pii_in_it_stays_out_of_the_record(buggy):
    number = "-".join(["536", "90", "4399"])
    behave(buggy, QA, claiming(f"'SSN {number}' == ''"))
    buggy.gates("review", code=1)
    assert number not in json.dumps(predicates(buggy))
    assert proofs(buggy) == ["reproduced"]


def test_the_probes_leads_come_with_their_source(blank):
    with_scripts(blank, panel=(QA,), more=PROBE)
    untested = WRONG.replace(
        "    return", "    if a > 9:\n        return 9\n    return"
    )
    blank.stage(CHANGE | {"src/app.py": untested})
    blank.gates("review")
    assert "return 9" in last_packet(blank).partition("## The probe")[2]
    assert "return 9" not in json.dumps(predicates(blank))
