"""A reviewer's report: reading it, checking it against the change, and its outcome."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gates.change.change import Change
from gates.repo.git import Repo
from gates.review.report_format import (
    CHECK_KINDS,
    QUALITY_VERDICTS,
    SCHEMA,
    SPEC_VERDICTS,
)
from gates.system.errors import UsageError
from gates.system.files import MB
from gates.system.text import plain
from gates.trust.record import SEVERITIES, Check, Finding

SIZE_LIMIT = MB
FINDINGS_LIMIT = 200

_MOST_OBJECTS_TRIED = 1000

Fields = Mapping[str, Any]


class BadReport(UsageError):
    """Its message is for the reviewer, who can try again."""

    @property
    def for_reviewer(self) -> str:
        problem = plain(str(self))
        return f"gates cannot take that report. {problem} Send it again, whole."


class NewIds(NamedTuple):
    """For the findings of one answer."""

    prefix: str = ""
    round: int = 1

    def nth(self, number: int) -> str:
        return f"{self.prefix}{self.round}.{number}"


_FIRST_IDS = NewIds()


def numbers_of(finding_id: str) -> str:
    """`2.1`, which is enough among one reviewer's own."""
    return finding_id.rpartition("-")[2]


class Report(NamedTuple):
    spec: str
    quality: str
    summary: str
    findings: tuple[Finding, ...] = ()  # earlier rounds' too, each with its status

    @property
    def approved(self) -> bool:
        if "fail" in (self.spec, self.quality):
            return False
        return not any(finding.blocks for finding in self.findings)


def _once_each(pairs: list[tuple[str, Any]]) -> Fields:
    if len(dict(pairs)) != len(pairs):
        raise BadReport("The report gives a key twice. Give each once.")
    return dict(pairs)


def _only_report(text: str) -> Fields:
    """Alone, among prose or in a code fence, as models like to write it."""
    decoder = json.JSONDecoder(object_pairs_hook=_once_each)
    reports: list[Fields] = []
    end, problem = 0, ""
    for opening in itertools.islice(re.finditer(r'\{\s*"', text), _MOST_OBJECTS_TRIED):
        if opening.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            problem = problem or f" ({error})"
            continue
        if "quality" in value and value not in reports:
            reports.append(value)
    if len(reports) != 1:
        keys = ", ".join(map(json.dumps, SCHEMA["required"]))
        raise BadReport(f"Expected exactly one JSON report with {keys}{problem}.")
    return reports[0]


def _fields_of(text: str) -> Fields:
    if len(text) > SIZE_LIMIT:
        raise BadReport(
            f"The report is over the limit of {SIZE_LIMIT // MB} MB. Make it shorter."
        )
    try:
        # A lone surrogate is legal in JSON, but is no text.
        spelled = json.dumps(_only_report(text), ensure_ascii=False)
        fields: Fields = json.loads(spelled.encode(errors="replace"))
    except RecursionError:
        raise BadReport("The report is nested too deeply.") from None
    return fields


def _choice(fields: Fields, key: str, choices: Sequence[str]) -> str:
    value = str(fields.get(key)).strip().lower()
    if value not in choices:
        raise BadReport(f'"{key}" must be one of: {", ".join(choices)}.')
    return value


def _text(fields: Fields, key: str) -> str:
    value = fields.get(key) or ""
    if not isinstance(value, str):
        raise BadReport(f'"{key}" must be text.')
    return value.strip()


def _required_text(fields: Fields, key: str) -> str:
    if not _text(fields, key):
        raise BadReport(f'"{key}" must be text, and not empty.')
    return _text(fields, key)


def _line(fields: Fields) -> int:
    line = str(fields.get("line") or 0)
    if not re.fullmatch(r"[0-9]{1,9}", line):
        raise BadReport('"line" must be one line number, or 0 for the whole file.')
    return int(line)


def _objects(fields: Fields, key: str) -> list[Fields]:
    items = fields.get(key) or []
    is_short_list = isinstance(items, list) and len(items) <= FINDINGS_LIMIT
    if not (is_short_list and all(isinstance(item, dict) for item in items)):
        raise BadReport(f'"{key}" must be a list of at most {FINDINGS_LIMIT} objects.')
    return items


def _check(fields: object) -> Check | None:
    """A malformed one is dropped: the finding stands without it."""
    if not isinstance(fields, dict) or fields.get("kind") not in CHECK_KINDS:
        return None
    values = [fields.get(key) or "" for key in Check._fields]
    if not all(isinstance(value, str) for value in values):
        return None
    check = Check(*values)
    return check._replace(path=check.path.removeprefix("./"))


def finding_from(fields: Fields, finding_id: str) -> Finding:
    try:
        return Finding(
            id=finding_id,
            line=_line(fields),
            severity=_choice(fields, "severity", SEVERITIES),
            category=_text(fields, "category"),
            path=_required_text(fields, "path").removeprefix("./"),
            message=_required_text(fields, "message"),
            suggestion=_text(fields, "suggestion"),
            check=_check(fields.get("check")),
        )
    except BadReport as error:
        raise BadReport(f"Finding {finding_id}: {error}") from None


def _last_line(repo: Repo, change: Change, path: str) -> int | None:
    """On either side of the change. None if neither has that path."""
    if path.startswith(("/", "./", "../")) or "\0" in path:
        return None
    sides = [repo.read(f"{tree}:{path}") for tree in (change.after, change.before)]
    if not any(sides) and not any(file.path == path for file in change.files):
        return None
    blobs = [side.data for side in sides if side and side.type == "blob"]
    return max([1, *(len(blob.splitlines()) for blob in blobs)])


def locate(repo: Repo, change: Change, finding: Finding) -> Finding:
    """With its path from the top of the project. Raises unless its place exists."""
    path = finding.path.removeprefix(f"{repo.top}/")
    last_line = _last_line(repo, change, path)
    if last_line is None:
        raise BadReport(
            f"Finding {finding.id}: there is no file {plain(path)}. "
            "Give its path from the top of the project."
        )
    if finding.line > last_line:
        raise BadReport(
            f"Finding {finding.id}: {plain(path)} has no line {finding.line}; "
            f"its last is {last_line}."
        )
    return finding._replace(path=path)


def _answered(fields: Fields, earlier: Sequence[Finding]) -> list[Finding]:
    given = _objects(fields, "earlier")
    answers = {numbers_of(str(each.get("id"))): each.get("resolved") for each in given}
    findings, skipped = [], []
    for finding in earlier:
        resolved = answers.get(numbers_of(finding.id))
        if finding.is_open and not isinstance(resolved, bool):
            skipped.append(finding.id)
        findings.append(finding._replace(status="resolved") if resolved else finding)
    if skipped:
        raise BadReport(
            '"earlier" must say "resolved": true or false for each open finding: '
            f"{', '.join(skipped)}."
        )
    return findings


def read_report(
    repo: Repo,
    change: Change,
    text: str,
    earlier: Sequence[Finding] = (),
    ids: NewIds = _FIRST_IDS,
) -> Report:
    """An agent's answer. It must answer each open one of its `earlier` findings."""
    fields = _fields_of(text)
    new = []
    for number, item in enumerate(_objects(fields, "findings"), 1):
        new.append(locate(repo, change, finding_from(item, ids.nth(number))))
    return Report(
        spec=_choice(fields, "spec", SPEC_VERDICTS),
        quality=_choice(fields, "quality", QUALITY_VERDICTS),
        summary=_text(fields, "summary"),
        findings=(*_answered(fields, earlier), *new),
    )
