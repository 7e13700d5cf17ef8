"""A pull request's reviews as a page of Markdown. Others' words stay plain text."""

import functools
from collections.abc import Iterator, Sequence

from gates.decision.approvals import Role
from gates.decision.evidence import Review
from gates.decision.requests import Ended
from gates.decision.submission import HOST
from gates.decision.verdict import Verdict
from gates.explain.fates import Fates, oldest_first
from gates.explain.faults import Fault
from gates.system.text import count, markdown
from gates.trust.record import NOT_REPRODUCED, REPRODUCED, Record, Usage

# GitHub drops a step's summary of over 1 MB, and a merge group's has several of these.
_MOST_BYTES = 150_000
_MOST_ROWS = 50
_MOST_PATHS_UNFOLDED = 3
_LONGEST_TEXT = 600

_HOW_TAKEN = {
    "hook": "taken from the agent's session",
    "spawned": "run by gates",
    "declared": "⚠️ **handed in**: gates did not see it run",
}
_APPROVED_AS = {
    Role.SELF: "✅ approved their own change",
    Role.OVERRULED: "✅ overruled the agents",
}
_SEVERITY_MARKS = {"critical": "🔴", "important": "🟠"}
_PROOFS = {
    REPRODUCED: " **Reproduced.**",
    NOT_REPRODUCED: " *Its check did not reproduce it.*",
}

Survivor = tuple[str, int, str]  # path, line, and what the tests miss there


def job_summary(
    verdict: Verdict,
    message: Sequence[str],
    findings: Fates,
    survivors: Sequence[Survivor],
) -> str:
    """`message` is what `gates verify` printed about a change that fails."""
    lines = [
        f"## {_headline(verdict, findings)}",
        "",
        *_code_block(message),
        *_section("Open findings", _findings(findings.open)),
        *_section("Overruled and dismissed", _set_aside(verdict, findings)),
        *_section("Reviews", _reviews(verdict)),
        *_section("What no changed test notices", _survivors(survivors)),
        *_section("Read by nobody", _unread(verdict)),
        *_resolved(findings.resolved),
    ]
    return "".join(_within_limit(lines))


def undecided_summary(message: str) -> str:
    lines = ["## ❌ gates: this could not be judged", ""]
    return "".join(_within_limit([*lines, *_code_block(message.splitlines())]))


def _headline(verdict: Verdict, findings: Fates) -> str:
    if verdict.requests:
        return "❌ gates: changes are requested"
    if not verdict.passed:
        return "❌ gates: this cannot merge yet"
    if not verdict.results:
        return "✅ gates: no rule asks for a review"
    if findings.set_aside:
        overruled = count(len(findings.set_aside), "finding")
        return f"✅ gates: reviewed, with {overruled} set aside"
    if findings.open:
        return f"✅ gates: reviewed, with {count(len(findings.open), 'open finding')}"
    return "✅ gates: reviewed"


def _within_limit(lines: Sequence[str]) -> Iterator[str]:
    room = _MOST_BYTES
    for line in lines:
        room -= len(line.encode()) + 1
        if room < 0:
            yield "\nThe rest is left out. To see it, run: `gates report --branch`\n"
            return
        yield f"{line}\n"


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return [f"### {title}", "", *lines, ""] if lines else []


def _code_block(lines: Sequence[str]) -> list[str]:
    """Indented, so that no text can end it."""
    return [*(f"    {line}" for line in lines), ""]


def _text(text: str) -> str:
    words = " ".join(text.split())
    if len(words) > _LONGEST_TEXT:
        words = f"{words[:_LONGEST_TEXT]}…"
    return markdown(words)


def _code(text: str) -> str:
    return f"<code>{markdown(text[:_LONGEST_TEXT])}</code>"


def _paths(paths: Sequence[str]) -> str:
    listed = ", ".join(map(_code, paths[:_MOST_ROWS]))
    if len(paths) <= _MOST_PATHS_UNFOLDED:
        return listed
    if len(paths) > _MOST_ROWS:
        listed += f" and {len(paths) - _MOST_ROWS} more"
    return f"<details><summary>{len(paths)} files</summary>{listed}</details>"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    if not rows:
        return []
    shown = [header, ["---"] * len(header), *rows[:_MOST_ROWS]]
    lines = [f"| {' | '.join(cells)} |" for cells in shown]
    if len(rows) > _MOST_ROWS:
        lines += ["", f"And {len(rows) - _MOST_ROWS} more."]
    return lines


def _findings(faults: Sequence[Fault]) -> list[str]:
    rows = [_finding_row(fault) for fault in faults]
    return _table(["Severity", "Where", "Finding", "From"], rows)


def _finding_row(fault: Fault) -> list[str]:
    finding = fault.finding
    mark = _SEVERITY_MARKS.get(finding.severity, "⚪")
    words = _text(finding.message) + _PROOFS.get(fault.proof, "")
    if finding.suggestion:
        words += f"<br>*Suggestion:* {_text(finding.suggestion)}"
    place = _code(finding.place) if finding.path else ""
    reviewers = "<br>".join(map(_text, fault.reviewers))
    return [f"{mark}&nbsp;{_text(finding.severity)}", place, words, reviewers]


def _resolved(faults: Sequence[Fault]) -> list[str]:
    if not faults:
        return []
    title = count(len(faults), "resolved finding")
    table = _findings(faults)
    return [f"<details><summary>{title}</summary>", "", *table, "", "</details>", ""]


def _set_aside(verdict: Verdict, findings: Fates) -> list[str]:
    by_others = [one for one in verdict.ended if one.approval.who != one.request.who]
    lines = list(dict.fromkeys(map(_set_aside_line, by_others)))[:_MOST_ROWS]
    if findings.set_aside:
        lines += ["", *_findings(findings.set_aside)]
    return lines


def _set_aside_line(ended: Ended) -> str:
    request, approval = ended.request.record, ended.approval.record
    whose = _text(request.reviewer.name)
    if ended.request.person:
        deed = f"dismissed the request for changes of **{whose}**"
    elif request.files == approval.files:
        deed = f"overruled **{whose}**"
    else:
        deed = f"approved a later version in place of **{whose}**"
    reason = f": “{_text(approval.summary)}”" if approval.summary.strip() else "."
    return f"- **{_text(approval.reviewer.name)}** {deed}{reason}"


def _reviews(verdict: Verdict) -> list[str]:
    """The newest, if they are too many."""
    reviews = oldest_first(verdict)
    roles = {approval.review.id: approval.role for approval in verdict.counted}
    rows = [
        _review_row(review, _outcome(verdict, review, roles.get(review.id)))
        for review in reviews[-_MOST_ROWS:]
    ]
    lines = _table(["Reviewer", "Outcome", "Files", "How"], rows)
    if len(reviews) > _MOST_ROWS:
        lines += ["", f"And {len(reviews) - _MOST_ROWS} earlier ones."]
    return lines + _total_cost([review.record for review in reviews])


def _review_row(review: Review, outcome: str) -> list[str]:
    record = review.record
    if record.summary.strip():
        outcome += f"<br><sub>{_text(record.summary)}</sub>"
    files = _paths([file.path for file in record.files])
    details = [_text(record.reviewer.model or ""), _how(review), _cost(record.usage)]
    how = "<br>".join(filter(None, details))
    return [_text(record.reviewer.name), outcome, files, how]


def _outcome(verdict: Verdict, review: Review, role: Role | None) -> str:
    """`role` is what an approval counted as, if it did."""
    if review in verdict.requests:
        return "❌ requests changes"
    if not review.record.approved:
        return "requested changes"
    if role is None and _is_an_author(verdict, review):
        return "approved, as an author"
    if role is None:
        is_current = set(verdict.change.files) <= set(review.record.files)
        return "approved" if is_current else "approved a part, or an earlier version"
    return _APPROVED_AS.get(role, "✅ approved")


def _is_an_author(verdict: Verdict, review: Review) -> bool:
    return any((review, Role.AUTHOR) in result.approvals for result in verdict.results)


def _how(review: Review) -> str:
    record = review.record
    if record.reviewer.via == HOST:
        return f"on GitHub, at {_code(review.commit[:7])}"
    if review.person:
        return "signed"
    how = _HOW_TAKEN.get(record.reviewer.via or "", "")
    if record.carried_from:
        return f"{how}; carried over an edit of prose"
    return how


def _cost(usage: Usage) -> str:
    parts = []
    if usage.microdollars is not None:
        parts.append(f"\\${usage.microdollars / 1e6:.2f}")
    if usage.input_tokens or usage.output_tokens:
        tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
        parts.append(f"{tokens:,} tokens")
    return ", ".join(parts)


def _total_cost(records: Sequence[Record]) -> list[str]:
    by_agents = [record for record in records if record.reviewer.kind == "agent"]
    paid = [record for record in by_agents if not record.carried_from]
    known = [record.usage for record in paid if _cost(record.usage)]
    if not known:
        return []
    total = _cost(functools.reduce(Usage.plus, known))
    if len(known) < len(paid):
        return ["", f"Cost, where known ({len(known)} of {len(paid)}): {total}."]
    return ["", f"Cost of these reviews: {total}."]


def _survivors(survivors: Sequence[Survivor]) -> list[str]:
    rows = [[_code(f"{path}:{line}"), _text(text)] for path, line, text in survivors]
    return _table(["Where", "What the probe found"], rows)


def _unread(verdict: Verdict) -> list[str]:
    unread = verdict.unread
    groups = {
        "Prose": [file.path for file in unread if file.is_prose],
        "Outside every rule": [file.path for file in unread if not file.is_prose],
    }
    return [f"- {name}: {_paths(paths)}" for name, paths in groups.items() if paths]
