"""From reports and their labels to figures."""

from collections import Counter

from gates.trust.record import REPRODUCED


def findings_in(report):
    return [finding for review in report["reviews"] for finding in review["findings"]]


def _merging(report, labels):
    """Of a group of n findings of one fault, n - 1 are repeats."""
    entry_of = {i: n for n, fault in enumerate(report["faults"]) for i in fault["ids"]}
    groups = [set(group) & set(entry_of) for group in labels["same_fault"]]
    groups = [group for group in groups if group]
    counts = Counter()
    for group in groups:
        counts["repeats"] += len(group) - 1
        counts["merged"] += len(group) - len({entry_of[i] for i in group})
    for fault in report["faults"]:
        ids = set(fault["ids"])
        if len(ids) > 1 and not any(ids <= group for group in groups):
            counts["wrongly merged"] += 1
    return counts


def count_one(case, result):
    """`result` holds gates' JSON report, the judge's labels, and `has_tests`."""
    report, labels = result["report"], result["labels"]
    counts = _merging(report, labels)
    blocking = [each for each in findings_in(report) if each["severity"] != "minor"]
    blocking_ids = {finding["id"] for finding in blocking}
    counts["blocking"] = len(blocking)
    counts["wrong"] = len(blocking_ids & set(labels["wrong"]))
    if result["has_tests"]:
        counts["checkable"] = len(blocking)
        counts["reproduced"] = [each["proof"] for each in blocking].count(REPRODUCED)
    if case.bug:
        ids = {finding["id"] for finding in findings_in(report)}
        counts["bugs"] = 1
        counts["found"] = int(not ids.isdisjoint(labels["known_bug"]))
        counts["stopped"] = int(not blocking_ids.isdisjoint(labels["known_bug"]))
    elif not case.true_finding:
        outcomes = {review["outcome"] for review in report["reviews"]}
        counts["sound"] = 1
        counts["blocked"] = int("changes-requested" in outcomes)
    return counts


def _share(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none to count"


def figures(counts):
    shares = {
        "Known bugs found": ("found", "bugs"),
        "Known bugs found by a blocking finding": ("stopped", "bugs"),
        "Changes with no known fault that were blocked": ("blocked", "sound"),
        "Blocking findings reproduced, where tests can run": (
            "reproduced",
            "checkable",
        ),
        "Blocking findings that are wrong": ("wrong", "blocking"),
        "Repeated findings merged": ("merged", "repeats"),
    }
    lines = [
        f"{title}: {_share(counts[part], counts[whole])}"
        for title, (part, whole) in shares.items()
    ]
    return [*lines, f"Entries that join different faults: {counts['wrongly merged']}"]


def cost(usage, changes):
    """For one change, on average."""
    facts = []
    if usage.input_tokens is not None:
        tokens = usage.input_tokens + (usage.output_tokens or 0)
        facts.append(f"{tokens // changes:,} tokens")
    if usage.microdollars is not None:
        facts.append(f"${usage.microdollars / changes / 1e6:.2f}")
    if usage.milliseconds is not None:
        facts.append(f"{usage.milliseconds / changes / 1000:.0f} s of reviewers' time")
    return f"Cost of a change: {', '.join(facts) or 'not known'}"
