"""One fault is one entry, and each finding has an id of its own."""

import itertools

import pytest

from benchmarks.quality import cases, scoring
from gates.explain.faults import merge_findings
from gates.review.finding_ids import new_ids
from gates.trust.lookup import Trust
from gates.trust.policy import Policy, Rule
from gates.trust.record import Finding, Usage
from gates.trust.signers import Signers
from tests.reviews.scene import CODE, FINDING, QA, REJECTING, SECURITY, predicates

SHELL = [
    "export() passes name to the shell unquoted, so a semicolon runs a command.",
    "Command injection: name reaches the shell in export() without quoting.",
]
ROUNDING = "The total is truncated to whole cents before the discount is applied."


def finding(message, line=10, path="a.py", severity="important", **more):
    return Finding("1.1", severity, "", path, line, message, **more)


def entries(*findings):
    faults = merge_findings(zip(itertools.cycle("abc"), findings, strict=False))
    return [fault.reviewers for fault in faults]


@pytest.mark.parametrize("line", [10, 13])
def test_the_same_fault_in_other_words_is_one(line):
    assert entries(finding(SHELL[0]), finding(SHELL[1], line)) == [("a", "b")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (finding(SHELL[0]), finding(ROUNDING)),
        (finding("Missing null check on user"), finding("Missing size check on user")),
        (finding("Never tested"), finding("Never tested", line=12)),
        (finding(SHELL[0]), finding(SHELL[1], path="b.py")),
        (finding(SHELL[0]), finding(SHELL[0], status="resolved")),
    ],
)
def test_different_faults_stay_apart(one, other):
    assert entries(one, other) == [("a",), ("b",)]


def test_one_reviewers_findings_are_never_joined_even_through_another():
    found = [("a", finding(SHELL[0])), ("b", finding(SHELL[1]))]
    faults = merge_findings([*found, ("a", finding(SHELL[1], 11))])
    assert sorted(len(fault.sightings) for fault in faults) == [1, 2]


def test_an_entry_shows_the_worst_and_any_proof_counts():
    minor = finding(SHELL[0], severity="minor", proof="reproduced")
    critical = finding(SHELL[1], severity="critical", proof="not reproduced")
    (fault,) = merge_findings([("a", minor), ("b", critical)])
    assert (fault.finding, fault.proof) == (critical, "reproduced")


def test_ids_differ_however_alike_the_names_are():
    agents = ("gates-qa-engineer", "qa", "qa-lead", "QA", "gates-code-reviewer", "ann")
    people = (frozenset({"ann@a.org", "ann@home.org"}), frozenset({"ann@b.org"}))
    trust = Trust(Policy((Rule(agents=agents),)), Signers(people=people))
    names = [*agents, "ann@a.org", "ann@b.org"]
    ids = [new_ids(name, trust, [finding("Old")]).nth(3) for name in names]
    assert len(set(ids)) == len(names) and "code-2.3" in ids


def test_every_form_of_the_report_has_the_fault_once(project):
    for name, message in ((QA, SHELL[0]), (CODE, SHELL[1]), (SECURITY, ROUNDING)):
        report = {**REJECTING, "findings": [{**FINDING, "message": message}]}
        project.agents_report(names=[name], report=report)
    for form in ([], ["--markdown"], ["--sarif"]):
        text = project.gates("report", *form, code=1).stdout
        assert text.count("the shell") == 1 and "whole cents" in text and CODE in text
    faults = project.gates("report", "--json", code=1).json["faults"]
    assert [each["ids"] for each in faults] == [
        ["qa-1.1", "code-1.1"],
        ["security-1.1"],
    ]
    assert predicates(project)[CODE]["findings"][0]["message"] == SHELL[1]


def test_the_benchmark_has_two_halves_with_large_and_sound_changes():
    for half in cases.HALVES:
        chosen = [case for case in cases.load() if case.half == half]
        assert len({case.name for case in chosen}) == 16
        assert any(case.lines > 500 for case in chosen)
        assert {bool(case.bug) for case in chosen} == {True, False}


def test_the_benchmarks_arithmetic():
    findings = [
        {"id": "a", "severity": "critical", "proof": "reproduced"},
        {"id": "b", "severity": "important", "proof": "unchecked"},
        {"id": "c", "severity": "minor", "proof": "unchecked"},
        {"id": "d", "severity": "important", "proof": "not reproduced"},
    ]
    report = {
        "reviews": [{"outcome": "changes-requested", "findings": findings}],
        "faults": [{"ids": ["a", "b"]}, {"ids": ["c", "d"]}],
    }
    labels = {"known_bug": ["c"], "wrong": ["c", "d"], "same_fault": [["a", "b", "c"]]}
    result = {"report": report, "labels": labels, "has_tests": True}
    sound = cases.Commit("o/n", "1", "tuning", 1)
    counts = scoring.count_one(sound, result)
    counts += scoring.count_one(sound._replace(bug="Yes"), result)
    assert [line.partition(": ")[2] for line in scoring.figures(counts)] == [
        "1 of 1 (100%)",
        "0 of 1 (0%)",
        "1 of 1 (100%)",
        "2 of 6 (33%)",
        "2 of 6 (33%)",
        "2 of 4 (50%)",
        "2",
    ]
    assert scoring.cost(Usage(3000, 1000, 500_000), 2).endswith("2,000 tokens, $0.25")
