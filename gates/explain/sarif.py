"""Findings as SARIF 2.1.0, which code hosts and editors show beside the code."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

from gates import __version__


class Result(NamedTuple):
    rule: str
    level: str  # "error", "warning" or "note"
    message: str
    path: str | None = None  # from the top of the work tree
    line: int | None = None


def _result(result: Result) -> dict[str, Any]:
    # In a SARIF message, braces are placeholders and brackets make links.
    text = result.message.translate(
        {ord("{"): "{{", ord("}"): "}}", ord("["): r"\[", ord("]"): r"\]"}
    )
    entry: dict[str, Any] = {
        "ruleId": result.rule,
        "level": result.level,
        "message": {"text": text},
    }
    if result.path:
        uri = quote(result.path, errors="surrogateescape")
        region = {"region": {"startLine": result.line}} if result.line else {}
        entry["locations"] = [
            {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}
        ]
    return entry


def sarif(tool: str, results: Iterable[Result]) -> str:
    entries = list(map(_result, results))
    rules = [{"id": rule} for rule in sorted({entry["ruleId"] for entry in entries})]
    run = {
        "tool": {"driver": {"name": tool, "version": __version__, "rules": rules}},
        "results": entries,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)
