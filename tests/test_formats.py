"""Records, policies and signers files that a release wrote still open, whole."""

import json

import pytest

from gates.trust.record import parse_record, statement
from tests.world import ROOT


@pytest.mark.parametrize(
    "sample",
    sorted(ROOT.glob("tests/formats/*.fast-import")),
    ids=lambda path: path.stem,
)
def test_a_released_history_still_verifies(blank, sample):
    blank.git("fast-import", "--quiet", stdin=sample.read_text())
    blank.git("reset", "--hard")
    blank.gates("verify", f"{blank.git('rev-list', '--max-parents=0', 'HEAD')}..HEAD")
    statuses = [
        entry["status"] for entry in blank.gates("log", "--json").json["commits"]
    ]
    assert statuses == [
        "not gated",
        "spanned",
        "spanned",
        "reviewed",
        "reviewed",
        "not gated",
    ]
    for path in blank.records():
        data = (blank.path / path).read_bytes()
        rewritten = json.dumps(statement(parse_record(path, data).record))
        assert json.loads(rewritten) == json.loads(data)["statement"]
