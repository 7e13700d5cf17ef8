"""A reviewer's report: reading it, checking it against the change, and computing its outcome."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from gates.change.change import Change
from gates.repo.git import Repo
from gates.system.errors import UsageError
from gates.system.files import MB
from gates.system.text import plain
from gates.trust.record import SEVERITIES, Finding

SIZE_LIMIT = MB
FINDINGS_LIMIT = 200


class BadReport(UsageError):
    """Its message is for the reviewer, who can try again."""

    @property
    def for_reviewer(self) -> str:
        return (
            f"gates cannot take that report. {plain(str(self))} Send it again, whole."
        )


class Report(NamedTuple):
    spec: str
    quality: str
    summary: str
    findings: tuple[Finding, ...] = ()  # earlier rounds' too, each with its status

    @property
    def approved(self) -> bool:
        return "fail" not in (self.spec, self.quality) and not any(
            finding.blocks for finding in self.findings
        )


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) != len(pairs):
        raise BadReport("The report gives a key twice. Give each once.")
    return dict(pairs)


def _json_object(text: str) -> dict[str, Any]:
    """The report alone, or the one report among prose or in a code fence, as models like to write it."""
    if len(text) > SIZE_LIMIT:
        raise BadReport(
            f"The report is over the limit of {SIZE_LIMIT // MB} MB. Make it shorter."
        )
    decoder, found, end, problem = (
        json.JSONDecoder(object_pairs_hook=_once_each),
        [],
        0,
        "",
    )
    for _, opening in zip(
        range(FINDINGS_LIMIT * 5), re.finditer(r'\{\s*"', text), strict=False
    ):
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError) as error:
                problem = problem or f" ({error})"
                continue
            found += [value] if "quality" in value and value not in found else []
    if len(found) != 1:
        raise BadReport(
            f'Expected exactly one JSON report with "spec", "quality", "summary" and "findings"{problem}.'
        )
    report: dict[str, Any] = found[0]
    return report


def _choice(
    fields: dict[str, Any], key: str, choices: Sequence[str], where: str = ""
) -> str:
    value = str(fields.get(key)).strip().lower()
    if value not in choices:
        raise BadReport(f'{where}"{key}" must be one of: {", ".join(choices)}.')
    return value


def _text(
    fields: dict[str, Any], key: str, where: str = "", required: bool = False
) -> str:
    value = fields.get(key) or ""
    if not isinstance(value, str) or (required and not value.strip()):
        raise BadReport(f'{where}"{key}" must be text{", and not empty" * required}.')
    return value.strip()


def _objects(fields: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = fields.get(key) or []
    if (
        not isinstance(items, list)
        or len(items) > FINDINGS_LIMIT
        or not all(isinstance(item, dict) for item in items)
    ):
        raise BadReport(f'"{key}" must be a list of at most {FINDINGS_LIMIT} objects.')
    return items


def finding_from(fields: dict[str, Any], round_number: int, number: int) -> Finding:
    where, line = f"Finding {number}: ", str(fields.get("line") or 0)
    if not (line.isascii() and line.isdigit() and len(line) < 10):
        raise BadReport(
            f'{where}"line" must be one line number, or 0 for the whole file.'
        )
    return Finding(
        f"{round_number}.{number}",
        _choice(fields, "severity", SEVERITIES, where),
        _text(fields, "category", where),
        _text(fields, "path", where, required=True).removeprefix("./"),
        int(line),
        _text(fields, "message", where, required=True),
        _text(fields, "suggestion", where),
    )


def _answered(fields: dict[str, Any], earlier: Sequence[Finding]) -> list[Finding]:
    answers = {
        str(answer.get("id")): answer.get("resolved")
        for answer in _objects(fields, "earlier")
    }
    if skipped := [
        f.id
        for f in earlier
        if f.status == "open" and not isinstance(answers.get(f.id), bool)
    ]:
        raise BadReport(
            f'"earlier" must say "resolved": true or false for each open finding: {", ".join(skipped)}.'
        )
    return [
        finding._replace(status="resolved")
        if answers.get(finding.id) is True
        else finding
        for finding in earlier
    ]


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.line else finding.path


def next_round(earlier: Sequence[Finding]) -> int:
    return 1 + max(
        (
            int(f.id.partition(".")[0])
            for f in earlier
            if f.id.partition(".")[0].isdecimal()
        ),
        default=0,
    )


def locate(repo: Repo, change: Change, finding: Finding) -> Finding:
    """The finding with a path from the top of the project. Raises unless that path and line exist on one side."""
    path = finding.path.removeprefix(f"{repo.top}/")
    plausible = not path.startswith(("/", "./", "../")) and "\0" not in path
    sides = [
        repo.read(f"{tree}:{path}")
        for tree in (change.after, change.before)
        if plausible
    ]
    sizes = [
        len(side.data.splitlines()) for side in sides if side and side.type == "blob"
    ]
    if not any(sides) and not any(file.path == path for file in change.files):
        raise BadReport(
            f"Finding {finding.id}: there is no file {plain(path)}. Give its path from the top of the project."
        )
    if finding.line > (last := max([1, *sizes])):
        raise BadReport(
            f"Finding {finding.id}: {plain(path)} has no line {finding.line}; its last is {last}."
        )
    return finding._replace(path=path)


def read_report(
    repo: Repo, change: Change, text: str, earlier: Sequence[Finding] = ()
) -> Report:
    """An agent's answer. `earlier` is its last round's findings: it must answer each open one."""
    try:
        fields = _json_object(text)
        # A lone surrogate is legal in JSON, but is no text.
        fields = json.loads(
            json.dumps(fields, ensure_ascii=False).encode(errors="replace")
        )
    except RecursionError:
        raise BadReport("The report is nested too deeply.") from None
    found = [
        finding_from(item, next_round(earlier), n)
        for n, item in enumerate(_objects(fields, "findings"), 1)
    ]
    return Report(
        _choice(fields, "spec", ("pass", "fail", "no-brief")),
        _choice(fields, "quality", ("pass", "fail")),
        _text(fields, "summary"),
        (
            *_answered(fields, earlier),
            *(locate(repo, change, finding) for finding in found),
        ),
    )
