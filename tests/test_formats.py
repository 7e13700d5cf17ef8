"""Records, policies and signers files that a release wrote still open, whole."""

import json

import pytest

from gates.trust.record import parse_record, statement
from tests.world import ROOT

# What `gates log` says of each sample's commits, newest first.
STATUSES = {
    "0.1.0": "not gated, spanned, spanned, reviewed, reviewed, not gated",
    "0.2.0": "not gated, not gated, carried, not gated, spanned, not gated, spanned, "
    "not gated",
}


@pytest.mark.parametrize("release", STATUSES)
def test_a_released_history_still_verifies(blank, release):
    sample = ROOT / f"tests/formats/{release}.fast-import"
    blank.git("fast-import", "--quiet", stdin=sample.read_text())
    blank.git("reset", "--hard")
    blank.gates("verify", f"{blank.git('rev-list', '--max-parents=0', 'HEAD')}..HEAD")
    statuses = [
        entry["status"] for entry in blank.gates("log", "--json").json["commits"]
    ]
    assert ", ".join(statuses) == STATUSES[release]
    for path in blank.records():
        data = (blank.path / path).read_bytes()
        rewritten = json.dumps(statement(parse_record(path, data).record))
        assert json.loads(rewritten) == json.loads(data)["statement"]
