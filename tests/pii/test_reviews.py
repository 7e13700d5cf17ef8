import json

import pytest

from tests.gate.scene import EDITED, packets, publish, with_a_scripted_agent
from tests.pii.made_up import NINE, SSN
from tests.world import FEATURE


def test_what_a_reviewer_quotes_is_kept_nowhere(solo):
    solo.stage({"src/app.py": "x = 2\n", "tests/test_app.py": "assert 2\n"})
    finding = {
        "severity": "critical",
        "path": "src/app.py",
        "line": 1,
        "message": f"Logs {NINE}.",
    }
    report = json.dumps(
        {
            "spec": "fail",
            "quality": "fail",
            "summary": f"Leaks {SSN}.",
            "findings": [finding],
        }
    )
    solo.write({"../report.json": report})
    solo.gates(
        "review-record",
        "--reviewer",
        "gates-qa-engineer",
        "--report",
        "../report.json",
        code=None,
    )
    files = [
        path
        for folder in (".reviews", ".git/gates")
        for path in (solo.path / folder).rglob("*.json")
    ]
    kept = "".join(path.read_text() for path in files)
    solo.git("rm", "-rqf", ".reviews")
    for text in (kept, solo.gates("report", code=1).output):
        assert "Logs *****8726" in text and NINE not in text and SSN not in text


def test_no_agent_is_sent_what_the_gate_would_block(blank):
    work = with_a_scripted_agent(blank)
    work.stage(FEATURE | {"src/owner.py": f'ssn = "{SSN}"\n'})
    said = work.gates("review", code=1).stderr
    assert "src/owner.py" in said and SSN not in said
    assert packets(work) == []


@pytest.mark.parametrize("options", [[], ["--branch"]])
def test_nor_what_an_earlier_commit_of_the_branch_added(blank, options):
    work = publish(with_a_scripted_agent(blank))
    work.commit(FEATURE | {"src/owner.py": f'ssn = "{SSN}"\n'})
    work.stage(EDITED)
    said = work.gates("review", *options, code=1).stderr
    assert "src/owner.py" in said and SSN not in said
    assert packets(work) == []


@pytest.mark.parametrize("now", [f"{SSN}\nb\n", "a\n"], ids=["context", "removed"])
def test_what_is_already_committed_is_masked(blank, now):
    work = with_a_scripted_agent(blank)
    work.commit({"owners.txt": f"{SSN}\na\n"})
    publish(work).commit({"src/other.py": "x = 1\n"}, f"Refund {SSN}")
    work.stage(FEATURE | {"owners.txt": now})
    work.write({"../brief.txt": f"Drop {SSN}, as asked on 2019-03-04."})
    work.gates("review", "--brief", "../brief.txt")
    (packet,) = packets(work)
    assert SSN not in packet and packet.count(f"***-**-{SSN[-4:]}") == 3
    assert "2019-03-04" in packet
