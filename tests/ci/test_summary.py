"""The job summary and the annotations."""

import json
import os
import shutil

import pytest
from markdown_it import MarkdownIt

from gates.ci.report import report_to_github
from gates.decision.evidence import Evidence
from gates.decision.landing import pull_request
from gates.decision.range_gate import judge
from gates.probe.result import How, ProbeResult, Status, Survivor
from gates.repo.git import Repo
from gates.system import events
from gates.trust.record import Usage
from tests.scenes import built_once
from tests.world import BIN, FEATURE, PANEL, PASSING

QA, SECURITY, CODE = PANEL


def finding(message, severity="critical", path="src/app.py", line=2):
    return {"severity": severity, "path": path, "line": line, "message": message}


def rejecting(*findings):
    return PASSING | {"quality": "fail", "summary": "No.", "findings": list(findings)}


def shown(clone, code):
    """The summary's sections by title, and the annotations."""
    path = clone.machine.home / "summary.md"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(path)}
    log = clone.gates("verify", "main..HEAD", env=env, code=code).stderr
    head, *rest = path.read_text().split("\n### ")
    path.unlink()
    sections = dict(section.split("\n", 1) for section in rest)
    lines = [line for line in log.splitlines() if line.lstrip().startswith("::")]
    return {"head": head, **sections}, lines


@pytest.fixture
@built_once
def rejected(shop):
    shop.stage(FEATURE)
    shop.agents_report(names=[QA], report=rejecting(finding("Shell injection")))
    shop.agents_report(names=[SECURITY, CODE])
    return shop


def test_a_change_that_needs_nothing(shop):
    shop.commit({"README.md": "# Shop\n", "src/app.py": "x = 1\n"})
    summary, annotations = shown(shop, code=0)
    assert "no rule asks" in summary["head"] and not annotations
    prose, code = summary["Read by nobody"].strip().splitlines()
    assert "Prose" in prose and "README.md" in prose and "src/app.py" in code


def test_an_open_finding_is_shown_beside_its_line(rejected):
    rejected.commit()
    summary, annotations = shown(rejected, code=1)
    assert "changes are requested" in summary["head"]
    assert "Shell injection" in summary["Open findings"]
    assert summary["Reviews"].count("handed in") == 3
    assert annotations[1:] == [
        f"::error title=critical%2C from {QA},file=src/app.py,line=2::Shell injection"
    ]


def test_an_overrule_is_shown_with_its_reason_and_finding(rejected):
    rejected.approve("--summary", "The input is a constant")
    rejected.commit()
    summary, annotations = shown(rejected, code=0)
    overruled = summary["Overruled and dismissed"]
    for words in ("alice", f"overruled **{QA}**", "is a constant", "Shell injection"):
        assert words in overruled
    assert "Open findings" not in summary and not annotations


def test_a_finding_that_its_reviewer_saw_fixed_is_resolved(rejected):
    rejected.commit()
    rejected.commit({"src/app.py": "def add(a, b):\n    return int(a) + int(b)\n"})
    records = [(rejected.path / path).read_text() for path in rejected.records()]
    predicates = [json.loads(text)["statement"]["predicate"] for text in records]
    (raised,) = [one for predicate in predicates for one in predicate["findings"]]
    fixed = PASSING | {"earlier": [{"id": raised["id"], "resolved": True}]}
    rejected.agents_report("--branch", "main", names=[QA], report=fixed)
    rejected.agents_report("--branch", "main", names=[SECURITY, CODE])
    summary, annotations = shown(rejected, code=0)
    assert "1 resolved finding" in summary["Reviews"]
    assert "Open findings" not in summary and not annotations


def test_a_dismissal_is_shown_with_its_reason(shop, bob, carol):
    shop.git("switch", "-q", "main")
    shop.adopt(bob, carol).git("switch", "-qC", "feature")
    shop.commit(FEATURE)
    request = ("--branch", "main", "--request-changes", "--summary", "Too slow")
    shop.by(bob).gates("review-record", *request)
    dismissal = ("--dismiss", bob.email, "--summary", "Away until May")
    shop.by(carol).approve("--branch", "main", *dismissal)
    line = shown(shop, code=0)[0]["Overruled and dismissed"]
    assert all(word in line for word in ("carol", "dismissed", "bob", "Away until May"))


def test_ten_annotations_at_most_and_the_worst_first(shop):
    shop.stage(FEATURE)
    nits = [finding(f"Nit {number}", "minor") for number in range(15)]
    shop.agents_report(names=[QA], report=rejecting(*nits, finding("Data loss")))
    shop.commit()
    summary, annotations = shown(shop, code=1)
    assert len(annotations) == 10 and annotations[1].endswith("Data loss")
    assert all(line.startswith("::warning") for line in annotations[2:])
    assert "Nit 14" in summary["Open findings"]


def test_others_words_stay_text(shop):
    path = "src/a|b,c:`<i>%0A.py"
    words = "<img src=x> | [a](https://example.com) **b** `c`\n::error::d\n</details>"
    shop.stage(FEATURE | {path: "x = 1\n"})
    report = rejecting(finding(words, path=path, line=1)) | {"summary": words}
    shop.agents_report(names=[QA], report=report)
    shop.commit()
    summary, annotations = shown(shop, code=1)
    assert len(annotations) == 2
    assert "file=src/a|b%2Cc%3A`<i>%250A.py,line=1::" in annotations[1]
    html = MarkdownIt().enable("table").render("\n".join(summary.values()))
    for tag in ("<img", "<a ", "<i>", "<strong>b", "<code>c", "</details>"):
        assert tag not in html
    assert "<td><code>src/a|b,c:`&lt;i&gt;%0A.py:1</code></td>" in html


def test_models_costs_and_survivors(shop, monkeypatch, tmp_path):
    shop.stage(FEATURE)
    shop.agents_report()
    tip = shop.commit()
    probe = ProbeResult(Status.RAN, survivors=(Survivor("src/app.py", 2, How.DROPPED),))
    with Repo(str(shop.path)) as repo:
        landing = pull_request(repo, shop.git("rev-parse", "main"), tip)
        verdict = judge(repo, landing, events.now(), [])
        first, *others = verdict.reviews
        record = first.record._replace(
            reviewer=first.record.reviewer._replace(model="opus", via="spawned"),
            usage=Usage(12_000, 345, 180_000),
            probe=probe.to_json(),
        )
        verdict.submission.evidence = Evidence((first._replace(record=record), *others))
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
        report_to_github(verdict, "")
    summary = (tmp_path / "summary.md").read_text()
    assert r"opus<br>run by gates<br>\$0.18, 12,345 tokens" in summary
    assert "Cost, where known (1 of 3)" in summary
    assert "src/app.py\\:2" in summary and "with this statement dropped" in summary


@pytest.mark.parametrize(
    ("command", "env"), [("verify", {"CI": "true"}), ("ci", {})], ids=["verify", "ci"]
)
def test_a_log_names_no_path_of_the_runner(shop, command, env):
    shop.commit(FEATURE)
    env = env | {"PATH": os.path.dirname(shutil.which("git"))}
    done = shop.run(BIN / "gates", command, "main..HEAD", env=env, code=1, real=True)
    assert "\n    gates review --branch main\n" in done.stderr
