"""The review record: an in-toto Statement, and an SSH signature over its JSON.

docs/record-format.md describes it. A new key is optional, and a release that ignores
it must still judge safely.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from gates.repo.trees import REVIEWS, Entry, FileChange
from gates.system.files import MB

VERSION = 1
SIZE_LIMIT = 32 * MB
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:review-gates:review"
SEVERITIES = ("critical", "important", "minor")  # worst first
REPRODUCED, NOT_REPRODUCED, UNCHECKED = "reproduced", "not reproduced", "unchecked"

_USAGE_KEYS = ("inputTokens", "outputTokens", "microdollars", "milliseconds")
_T = TypeVar("_T")
_canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), check_circular=False
).encode


class NewerFormat(ValueError):
    """A later release of gates wrote the record."""


class Check(NamedTuple):
    """What a reviewer offers as proof of a finding."""

    kind: str  # "test": a new test that fails. "edit": an edit that no test notices.
    path: str
    new: str  # the whole test file, or what the edit puts in
    old: str = ""  # what the edit takes out


class Finding(NamedTuple):
    id: str  # "REVIEWER-ROUND.NUMBER"; "ROUND.NUMBER" in older records
    severity: str
    category: str
    path: str
    line: int  # 0 for the file as a whole
    message: str
    suggestion: str = ""
    status: str = "open"  # or "resolved", in a later round
    check: Check | None = None
    proof: str = UNCHECKED  # what came of running the check

    @property
    def is_open(self) -> bool:
        return self.status == "open"

    @property
    def blocks(self) -> bool:
        return self.is_open and self.severity != "minor"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Reviewer(NamedTuple):
    name: str
    kind: str  # "person" or "agent"
    model: str | None = None  # the model asked for
    via: str | None = None  # how an agent's answer came: "hook", "spawned", "declared"
    alias: str | None = None  # a person's address in commits, if it is not listed

    def is_same(self, other: "Reviewer") -> bool:
        return (self.name, self.kind) == (other.name, other.kind)


class Usage(NamedTuple):
    """What a review took. Each is None where the client does not say."""

    input_tokens: int | None = None  # cached ones too
    output_tokens: int | None = None
    microdollars: int | None = None  # JSON has no canonical form for a fraction
    milliseconds: int | None = None

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*map(_known_sum, self, other))


def _known_sum(one: int | None, other: int | None) -> int | None:
    if one is None and other is None:
        return None
    return (one or 0) + (other or 0)


class Record(NamedTuple):
    tree: str
    base_tree: str
    base_commit: str | None
    branch: bool
    files: tuple[FileChange, ...]
    reviewer: Reviewer
    approved: bool
    spec: str
    quality: str
    summary: str
    findings: tuple[Finding, ...]
    time: str
    brief: str | None = None  # its SHA-256
    probe: Mapping[str, Any] | None = None
    task: Mapping[str, Any] | None = None
    conflicts: str | None = None  # the change's, for a merge
    # The latest commits to `.gates/` that the reviewer's clone had.
    policy_history: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()  # ids of the requests for changes that it follows
    dismisses: tuple[str, ...] = ()  # addresses whose requests it ends
    carried_from: str | None = None  # the tree that was read, if only prose differs
    usage: Usage = Usage()

    @property
    def path(self) -> str:
        name, kind = self.reviewer.name, self.reviewer.kind
        identity = f"{self.tree} {self.base_tree} {kind} {name}"
        digest = hashlib.sha256(identity.encode()).hexdigest()
        return f"{REVIEWS}/{self.tree[:2]}/{digest[:24]}-{label_of(name)}.json"


class Signed(NamedTuple):
    """A well-formed record. Its signature is not yet checked."""

    record: Record
    payload: bytes
    signature: str


def label_of(name: str) -> str:
    """A reviewer's name, fit for a file's name."""
    return re.sub(r"[^a-z0-9]+", "-", name.partition("@")[0].lower())[:40]


def _spell(path: str) -> str:
    """Paths are bytes and JSON is text: a backslash or stray byte becomes `\\xNN`."""
    escaped = os.fsencode(path).replace(b"\\", rb"\x5c")
    return escaped.decode(errors="backslashreplace")


def _byte_of(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)])


def _unspell(path: str) -> str:
    if path.isascii() and "\\" not in path:
        return path
    return os.fsdecode(re.sub(rb"\\x([0-9a-f]{2})", _byte_of, path.encode()))


def _without_empty(fields: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def _file_json(file: FileChange) -> dict[str, str]:
    old, new = " ".join(file.old), " ".join(file.new)
    return {"path": _spell(file.path), "old": old, "new": new}


def _finding_json(finding: Finding) -> dict[str, object]:
    fields = finding._replace(path=_spell(finding.path))._asdict()
    del fields["check"], fields["proof"]
    if finding.check:
        fields["check"] = finding.check._asdict()
    if finding.proof != UNCHECKED:
        fields["proof"] = finding.proof
    return fields


def _usage_json(usage: Usage) -> dict[str, int]:
    pairs = zip(_USAGE_KEYS, usage, strict=True)
    return {key: amount for key, amount in pairs if amount is not None}


def statement(record: Record) -> dict[str, Any]:
    required = {
        "version": VERSION,
        "baseTree": record.base_tree,
        "baseCommit": record.base_commit,
        "branch": record.branch,
        "files": list(map(_file_json, record.files)),
        "reviewer": _without_empty(record.reviewer._asdict()),
        "outcome": "approved" if record.approved else "changes-requested",
        "verdicts": {"spec": record.spec, "quality": record.quality},
        "summary": record.summary,
        "findings": [_finding_json(finding) for finding in record.findings],
        "time": record.time,
    }
    optional = {
        "brief": record.brief,
        "probe": record.probe,
        "task": record.task,
        "conflicts": record.conflicts,
        "policyHistory": record.policy_history,
        "answers": record.answers,
        "dismisses": record.dismisses,
        "carriedFrom": record.carried_from,
        "usage": _usage_json(record.usage),
    }
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": "tree", "digest": {"gitTree": record.tree}}],
        "predicateType": PREDICATE_TYPE,
        "predicate": required | _without_empty(optional),
    }


def payload(record: Record) -> bytes:
    return _canonical(statement(record)).encode()


def serialise(record: Record, signature: str) -> bytes:
    """Sorted, indented, ASCII and newline-ended, which formatters leave alone."""
    document = {"statement": statement(record), "signature": signature}
    return json.dumps(document, indent=2, sort_keys=True).encode() + b"\n"


def _typed(kind: type[_T], value: object) -> _T:
    if type(value) is not kind:
        raise TypeError
    return value


def _optional(kind: type[_T], value: object) -> _T | None:
    return None if value is None else _typed(kind, value)


def _one_of(choices: tuple[str, ...], value: object) -> str:
    if value not in choices:
        raise TypeError
    return _typed(str, value)


def _strings(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(_typed(str, item) for item in _typed(list, value))


def _file(fields: Mapping[str, str]) -> FileChange:
    old, new = Entry(*fields["old"].split()), Entry(*fields["new"].split())
    return FileChange(_unspell(fields["path"]), old, new)


def _reviewer(fields: Mapping[str, object]) -> Reviewer:
    return Reviewer(
        name=_typed(str, fields["name"]),
        kind=_one_of(("person", "agent"), fields["kind"]),
        model=_optional(str, fields.get("model")),
        via=_optional(str, fields.get("via")),
        alias=_optional(str, fields.get("alias")),
    )


def _check(fields: Mapping[str, object] | None) -> Check | None:
    if fields is None:
        return None
    return Check(*[_typed(str, fields[key]) for key in Check._fields])


def _finding(fields: Mapping[str, Any]) -> Finding:
    return Finding(
        id=_typed(str, fields["id"]),
        severity=_typed(str, fields["severity"]),
        category=_typed(str, fields["category"]),
        path=_unspell(_typed(str, fields["path"])),
        line=_typed(int, fields["line"]),
        message=_typed(str, fields["message"]),
        suggestion=_typed(str, fields["suggestion"]),
        status=_typed(str, fields["status"]),
        check=_check(fields.get("check")),
        proof=_typed(str, fields.get("proof", UNCHECKED)),
    )


def _usage(fields: Mapping[str, object] | None) -> Usage:
    if fields is None:
        return Usage()
    return Usage(*[_optional(int, fields.get(key)) for key in _USAGE_KEYS])


def _record(signed: Any) -> Record:
    if (signed["_type"], signed["predicateType"]) != (STATEMENT_TYPE, PREDICATE_TYPE):
        raise TypeError
    body = signed["predicate"]
    outcome = _one_of(("approved", "changes-requested"), body["outcome"])
    return Record(
        tree=_typed(str, signed["subject"][0]["digest"]["gitTree"]),
        base_tree=_typed(str, body["baseTree"]),
        base_commit=_optional(str, body["baseCommit"]),
        branch=_typed(bool, body["branch"]),
        files=tuple(sorted(map(_file, body["files"]))),
        reviewer=_reviewer(body["reviewer"]),
        approved=outcome == "approved",
        spec=_typed(str, body["verdicts"]["spec"]),
        quality=_typed(str, body["verdicts"]["quality"]),
        summary=_typed(str, body["summary"]),
        findings=tuple(map(_finding, body["findings"])),
        time=_typed(str, body["time"]),
        brief=_optional(str, body.get("brief")),
        probe=_optional(dict, body.get("probe")),
        task=_optional(dict, body.get("task")),
        conflicts=_optional(str, body.get("conflicts")),
        policy_history=_strings(body.get("policyHistory")),
        answers=_strings(body.get("answers")),
        dismisses=_strings(body.get("dismisses")),
        carried_from=_optional(str, body.get("carriedFrom")),
        usage=_usage(body.get("usage")),
    )


def parse_record(path: str, data: bytes) -> Signed:
    """Raises ValueError, saying why, unless `data` is a record that belongs there."""
    if len(data) > SIZE_LIMIT:
        raise ValueError(f"it is over the limit of {SIZE_LIMIT // MB} MB")
    try:
        document = json.loads(data)
        signed = document["statement"]
        if signed["predicate"]["version"] > VERSION:
            raise NewerFormat("it has a newer format, so upgrade gates")
        record, signature = _record(signed), _typed(str, document["signature"])
        home, canonical = record.path, _canonical(signed).encode()
    except NewerFormat:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a review record") from None
    if len(document) != 2:
        raise ValueError("it holds more than a statement and its signature")
    if home != path:
        raise ValueError(
            "it was edited or moved, since its trees and reviewer give another path"
        )
    return Signed(record, canonical, signature)
