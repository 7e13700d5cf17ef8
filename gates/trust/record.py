"""The review record: an in-toto Statement and an SSH signature over its canonical JSON. See docs/record-format.md."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from gates.change.change import REVIEWS
from gates.repo.trees import Entry, FileChange
from gates.system.files import MB

VERSION = 1
SIZE_LIMIT = 32 * MB
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:review-gates:review"
SEVERITIES = ("critical", "important", "minor")

_T = TypeVar("_T")
_canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), check_circular=False
).encode


class NewerFormat(ValueError):
    """A later release of gates wrote the record."""


class Finding(NamedTuple):
    id: str  # "ROUND.NUMBER"
    severity: str
    category: str
    path: str
    line: int  # 0 for the file as a whole
    message: str
    suggestion: str = ""
    status: str = "open"  # or "resolved", in a later round

    @property
    def blocks(self) -> bool:
        return self.status == "open" and self.severity != "minor"


class Reviewer(NamedTuple):
    name: str
    kind: str  # "person" or "agent"
    model: str | None = None  # the model asked for
    via: str | None = (
        None  # how an agent's answer was taken: "hook", "spawned" or "declared"
    )
    alias: str | None = (
        None  # the address that a person commits under, where the signers file lacks it
    )


_DETAILS = Reviewer._fields[2:]


class Usage(NamedTuple):
    """What a review took. Each is None where the client does not say."""

    input_tokens: int | None = None  # cached ones too
    output_tokens: int | None = None
    microdollars: int | None = None  # JSON has no canonical form for a fraction
    milliseconds: int | None = None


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

    @property
    def path(self) -> str:
        name, kind = self.reviewer[:2]
        digest = hashlib.sha256(
            f"{self.tree} {self.base_tree} {kind} {name}".encode()
        ).hexdigest()
        label = re.sub(r"[^a-z0-9]+", "-", name.partition("@")[0].lower())[:40]
        return f"{REVIEWS}/{self.tree[:2]}/{digest[:24]}-{label}.json"


class Signed(NamedTuple):
    """A well-formed record. Its signature is not yet checked."""

    record: Record
    payload: bytes
    signature: str


def _spell(path: str) -> str:
    """Paths are bytes and JSON is text: bytes that are not UTF-8 become `\\xNN`, and a backslash `\\x5c`."""
    return os.fsencode(path).replace(b"\\", rb"\x5c").decode(errors="backslashreplace")


def _unspell(path: str) -> str:
    if path.isascii() and "\\" not in path:
        return path
    return os.fsdecode(
        re.sub(
            rb"\\x([0-9a-f]{2})",
            lambda match: bytes([int(match[1], 16)]),
            path.encode(),
        )
    )


def statement(record: Record) -> dict[str, Any]:
    predicate = {
        "version": VERSION,
        "baseTree": record.base_tree,
        "baseCommit": record.base_commit,
        "branch": record.branch,
        "files": [
            {"path": _spell(f.path), "old": " ".join(f.old), "new": " ".join(f.new)}
            for f in record.files
        ],
        "reviewer": {
            key: value for key, value in record.reviewer._asdict().items() if value
        },
        "outcome": "approved" if record.approved else "changes-requested",
        "verdicts": {"spec": record.spec, "quality": record.quality},
        "summary": record.summary,
        "findings": [
            finding._replace(path=_spell(finding.path))._asdict()
            for finding in record.findings
        ],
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
    }
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": "tree", "digest": {"gitTree": record.tree}}],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate
        | {key: value for key, value in optional.items() if value},
    }


def payload(record: Record) -> bytes:
    return _canonical(statement(record)).encode()


def serialise(record: Record, signature: str) -> bytes:
    """Sorted, indented, ASCII and newline-ended: the form that formatters leave alone."""
    return (
        json.dumps(
            {"statement": statement(record), "signature": signature},
            indent=2,
            sort_keys=True,
        ).encode()
        + b"\n"
    )


def _typed(kind: type[_T], value: object) -> _T:
    if type(value) is not kind:
        raise TypeError
    return value


def _optional(kind: type[_T], value: object) -> _T | None:
    return None if value is None else _typed(kind, value)


def _strings(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(_typed(str, item) for item in _typed(list, value))


def _finding(fields: Mapping[str, object]) -> Finding:
    values: list[Any] = [
        _typed(int if name == "line" else str, fields[name]) for name in Finding._fields
    ]
    finding = Finding(*values)
    return finding._replace(path=_unspell(finding.path))


def _record(signed: Any) -> Record:
    body, who = signed["predicate"], signed["predicate"]["reviewer"]
    if (signed["_type"], signed["predicateType"]) != (STATEMENT_TYPE, PREDICATE_TYPE):
        raise TypeError
    if who["kind"] not in ("person", "agent") or body["outcome"] not in (
        "approved",
        "changes-requested",
    ):
        raise TypeError
    files = [
        FileChange(
            _unspell(f["path"]), Entry(*f["old"].split()), Entry(*f["new"].split())
        )
        for f in body["files"]
    ]
    return Record(
        _typed(str, signed["subject"][0]["digest"]["gitTree"]),
        _typed(str, body["baseTree"]),
        _optional(str, body["baseCommit"]),
        _typed(bool, body["branch"]),
        tuple(sorted(files)),
        Reviewer(
            _typed(str, who["name"]),
            who["kind"],
            *[_optional(str, who.get(key)) for key in _DETAILS],
        ),
        body["outcome"] == "approved",
        _typed(str, body["verdicts"]["spec"]),
        _typed(str, body["verdicts"]["quality"]),
        _typed(str, body["summary"]),
        tuple(map(_finding, body["findings"])),
        _typed(str, body["time"]),
        _optional(str, body.get("brief")),
        _optional(dict, body.get("probe")),
        _optional(dict, body.get("task")),
        _optional(str, body.get("conflicts")),
        _strings(body.get("policyHistory")),
        _strings(body.get("answers")),
        _strings(body.get("dismisses")),
        _optional(str, body.get("carriedFrom")),
    )


def parse_record(path: str, data: bytes) -> Signed:
    """Raises ValueError, saying why, unless `data` is a well-formed record that belongs at `path`."""
    if len(data) > SIZE_LIMIT:
        raise ValueError(f"it is over the limit of {SIZE_LIMIT // MB} MB")
    try:
        document = json.loads(data)
        signed = document["statement"]
        newer = signed["predicate"]["version"] > VERSION
        if not newer:
            record, signature = _record(signed), _typed(str, document["signature"])
            home, canonical = record.path, _canonical(signed).encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a review record") from None
    if newer:
        raise NewerFormat("it has a newer format, so upgrade gates")
    if len(document) != 2:
        raise ValueError("it holds more than a statement and its signature")
    if home != path:
        raise ValueError(
            "it was edited or moved, since its trees and reviewer give another path"
        )
    return Signed(record, canonical, signature)
