"""A reviewer's check counts as proof only when the tests really judged it."""

import pytest

from gates.change.change import staged_change
from gates.probe.checks import CodeEdit, NewTest, run_checks
from gates.repo.git import Repo
from gates.trust.policy import Policy
from tests.probe.projects import (
    LEAN_PYTEST,
    NEW,
    OLD,
    PYTEST,
    QUICK,
    as_pytest,
    start,
)

ONE_BRANCH = "from shop import fee\nassert fee(101) == 0\n"
FAILS = "from shop import fee\nassert fee(100) == 0\n"
EACH_FILE = ["sh", "-ec", 'for f in ${*:-test_*.py}; do python -S "$f"; done']
EACH_FILE += ["sh", "{tests}"]


def checked(clone, checks, command=QUICK, budget=60):
    policy = Policy(probe_command=tuple(command), probe_budget=budget)
    with Repo(str(clone.path)) as repo:
        return run_checks(repo, staged_change(repo), policy, checks)


@pytest.fixture
def staged(blank):
    base = {"shop.py": OLD, "unused.py": OLD}
    base["test_old.py"] = "from shop import fee\nassert fee(1) == 5\n"
    return start(blank, base, {"shop.py": NEW, "test_shop.py": ONE_BRANCH})


def test_a_new_test_is_proof_if_it_loads_and_fails(staged):
    texts = [FAILS, ONE_BRANCH, "from shop import nothing\n", "assert (\n"]
    results = checked(staged, [NewTest("test_new.py", text) for text in texts])
    assert [(one.status, one.broken) for one in results] == [
        ("reproduced", False),
        ("not reproduced", False),
        ("unchecked", True),
        ("unchecked", True),
    ]
    assert "AssertionError" in results[0].output
    assert not (staged.path / "test_new.py").exists()


def test_an_edit_is_proof_if_no_test_of_the_whole_suite_notices(staged):
    edits = [
        CodeEdit("shop.py", "> 100", ">= 100"),
        CodeEdit("shop.py", "return 0", "return 1"),
        CodeEdit("shop.py", "return 5", "return 6"),
        CodeEdit("shop.py", "return 5", "return ("),
        CodeEdit("unused.py", "return 5", "return 6"),
    ]
    assert [one.status for one in checked(staged, edits, EACH_FILE)] == [
        "reproduced",
        "not reproduced",
        "not reproduced",
        "unchecked",
        "unchecked",
    ]


def test_a_bad_check_is_refused_with_its_reason(staged):
    reasons = {
        NewTest("../test_a.py", FAILS): "not a plain path",
        NewTest("/tmp/test_a.py", FAILS): "not a plain path",
        NewTest(".git/tests/test_a.py", FAILS): "not a plain path",
        NewTest("shop.py", FAILS): "not that of a test file",
        NewTest("test_a.py", "#" * 200_000): "characters long",
        NewTest("test_a.py", "\ud800"): "not valid text",
        CodeEdit("test_shop.py", "0", "1"): "not that of a code file",
        CodeEdit("gone.py", "a", "b"): "is not there",
        CodeEdit("shop.py", "return", "yield"): "exactly once",
        CodeEdit("shop.py", "return 5", "return (5)  # five"): "only layout",
    }
    for result, reason in zip(
        checked(staged, [*reasons]), reasons.values(), strict=True
    ):
        assert (result.status, result.broken) == ("unchecked", True)
        assert reason in result.reason


@pytest.mark.parametrize(
    ("command", "text", "reason"),
    [
        ([], FAILS, "no [probe] command"),
        (["no-such-runner"], FAILS, "could not start"),
        (["sh", "-c", "exit 1", "{tests}"], FAILS, "fail even without the check"),
        ([*QUICK[:-1], "test_old.py"], FAILS, "does not run this test file"),
        (QUICK, "import os\nassert os.path.exists(M) or os.mkdir(M)\n", "flaky"),
    ],
)
def test_what_the_tests_did_not_judge_is_no_proof(
    staged, tmp_path, command, text, reason
):
    test = NewTest("test_new.py", f"M = {str(tmp_path / 'mark')!r}\n{text}")
    (result,) = checked(staged, [test], command)
    assert result.status == "unchecked" and reason in result.reason


def test_a_hang_is_no_proof(staged):
    test = NewTest("test_new.py", "import time\ntime.sleep(600)\n")
    assert checked(staged, [test], budget=0.3)[0].status == "unchecked"


def test_pytest_must_reach_the_assertion(blank, monkeypatch):
    for name, value in LEAN_PYTEST.items():
        monkeypatch.setenv(name, value)
    start(blank, {}, {"shop.py": NEW, "test_shop.py": as_pytest("fee(1) == 5")})
    texts = {
        as_pytest("fee(100) == 0"): "reproduced",
        as_pytest("fea(100) == 0"): "unchecked",
        "def test(no_such_fixture): pass\n": "unchecked",
    }
    results = checked(blank, [NewTest("test_new.py", text) for text in texts], PYTEST)
    assert [one.status for one in results] == list(texts.values())


def test_a_whole_suite_that_finds_no_test_leaves_it_to_the_changed_ones(blank):
    test = "import shop, unittest\nclass T(unittest.TestCase):\n"
    test += " def test(self): assert shop.fee(1) == 5\n"
    start(blank, {}, {"shop.py": NEW, "tests/test_shop.py": test})
    command = ["python", "-Sm", "unittest", "{tests}"]
    (result,) = checked(blank, [CodeEdit("shop.py", "return 0", "return 1")], command)
    assert result.status == "reproduced" and "The changed tests" in result.reason
