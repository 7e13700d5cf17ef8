import json

from tests.pii.made_up import NINE, SSN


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
