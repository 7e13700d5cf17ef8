"""The result's JSON form, which records of every version hold."""

import pytest

from gates.probe.result import BentTest, How, ProbeResult, Status, Survivor, Tally
from gates.probe.wording import describe, leads

COUNTS = {"caught": 3, "survived": 1, "unknown": 0, "not_reached": 0, "skipped": 0}
FIRST_RELEASE = {
    "status": "ran",
    "fails_on_base": True,
    "base_loads": True,
    "survivors": [{"path": "a.py", "line": 5, "how": "returned"}],
    "not_loaded": ["b.py"],
    "signs": [{"path": "test_a.py", "line": 1, "sign": "deleted-test"}],
    "not_listed": 0,
    "hunks": COUNTS,
    "breaks": COUNTS,
    "test_milliseconds": 12,
}


def test_a_result_of_the_first_release_is_read_and_written_whole():
    result = ProbeResult.from_json(FIRST_RELEASE)
    assert result.to_json() == FIRST_RELEASE | {"bent_tests": []}
    assert "a.py:5: they still pass with another value returned" in describe(result)


def test_every_field_survives_the_round_trip():
    result = ProbeResult(
        Status.RAN,
        survivors=(Survivor("a.py", 2, How.UNREACHED, "f", 4),),
        bent_tests=(BentTest("test_a.py", 1, "test_f", loads=False),),
        hunks=Tally(not_reached=1),
    )
    assert ProbeResult.from_json(result.to_json()) == result
    assert leads(result) == [("a.py", 2, "The changed tests never reach lines 2 to 4.")]


@pytest.mark.parametrize(
    "damage",
    [
        {"status": "other"},
        {"fails_on_base": "yes"},
        {"survivors": [{"path": "a.py"}]},
        {"survivors": [{"path": 1, "line": 1, "how": "undone"}]},
        {"signs": {}},
        {"hunks": []},
        {"not_loaded": [None]},
    ],
)
def test_a_damaged_result_is_none(damage):
    assert ProbeResult.from_json(FIRST_RELEASE | damage) is None


def test_words_from_a_record_stay_text():
    survivor = {"path": "a\x1b", "line": 1, "how": "later", "function": "f\x1b", "x": 1}
    result = ProbeResult.from_json(FIRST_RELEASE | {"survivors": [survivor]})
    assert "\x1b" not in describe(result, lambda *_: "\x1b[2J")


@pytest.mark.parametrize("status", sorted(set(Status) - {Status.RAN, Status.NO_CODE}))
def test_with_no_claim_it_says_why_and_what_to_do(status):
    why, *what_to_do = describe(ProbeResult(status)).splitlines()
    assert why.startswith(("The probe claims nothing: ", "No tests were run: "))
    assert what_to_do
