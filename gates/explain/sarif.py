"""Findings as SARIF 2.1.0, which code hosts and editors show beside the code."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from gates import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_DESCRIPTION_LIMIT = 1000  # GitHub's
# In a SARIF message, braces are placeholders and brackets make links.
_AS_TEXT = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"})


class Result(NamedTuple):
    rule: str
    level: str  # "error", "warning" or "note"
    message: str
    path: str | None = None  # from the top of the work tree
    line: int | None = None
    description: str = ""  # of the rule, as a title for all its results


def _location(path: str, line: int | None) -> dict[str, Any]:
    """GitHub needs a line, so a finding on a whole file is put on the first."""
    from urllib.parse import quote  # Most reports are not SARIF.

    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(path, errors="surrogateescape")},
            "region": {"startLine": line or 1},
        }
    }


def _result(result: Result) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "ruleId": result.rule,
        "level": result.level,
        "message": {"text": result.message.translate(_AS_TEXT)},
    }
    if result.path:
        entry["locations"] = [_location(result.path, result.line)]
    return entry


def _rule(tool: str, rule: str, description: str) -> dict[str, Any]:
    """GitHub's code scanning requires all three texts."""
    text = (description or f"Finding of {rule}")[:_DESCRIPTION_LIMIT]
    return {
        "id": rule,
        "shortDescription": {"text": text},
        "fullDescription": {"text": text},
        "help": {"text": f"To see these findings in a clone, run: {tool}"},
    }


def sarif(tool: str, results: Iterable[Result]) -> str:
    """`tool` is the command that found the results."""
    results = list(results)
    descriptions = {result.rule: result.description for result in results}
    rules = [_rule(tool, rule, descriptions[rule]) for rule in sorted(descriptions)]
    run = {
        "tool": {"driver": {"name": tool, "version": __version__, "rules": rules}},
        "results": [_result(result) for result in results],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)
