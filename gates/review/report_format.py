"""The format of an agent's report, as a JSON Schema and in words for its prompt."""

from collections.abc import Mapping, Sequence
from typing import Any

from gates.trust.record import SEVERITIES

SPEC_VERDICTS = ("pass", "fail", "no-brief")
QUALITY_VERDICTS = ("pass", "fail")
CHECK_KINDS = ("test", "edit")

Schema = Mapping[str, Any]


def _text(description: str) -> Schema:
    return {"type": "string", "description": description}


def _choice(words: Sequence[str]) -> Schema:
    return {"type": "string", "enum": list(words)}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _object(required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": required.split()}


_CHECK = _object(
    "kind path new",
    kind=_choice(CHECK_KINDS),
    path=_text("from/the/top.py"),
    old=_text("for an edit, the text to replace"),
    new=_text("the whole test file, or the edit's new text"),
)
_FINDING = _object(
    "severity path message",
    severity=_choice(SEVERITIES),
    category=_text("a word or two"),
    path=_text("from/the/top.py"),
    line={"type": "integer"},
    message=_text("what goes wrong, and when"),
    suggestion=_text("how to put it right"),
    check=_CHECK,
)
_EARLIER = _object("id resolved", id=_text("its id"), resolved={"type": "boolean"})
SCHEMA = _object(
    "spec quality summary findings",
    spec=_choice(SPEC_VERDICTS),
    quality=_choice(QUALITY_VERDICTS),
    summary=_text("one or two sentences"),
    findings=_list_of(_FINDING),
    earlier=_list_of(_EARLIER),
)

_WORDS = """\
## Your report

Answer with one JSON object, and nothing else:

{example}

- spec: {spec_means}.
- quality: "fail" when a critical or important finding is open.
- findings: new ones only, or []. The path and line must exist: give the line in the \
file as it is now, not in the diff, or 0 for a whole file. Point at the line that has \
to change. For something that is missing, point at the changed code that needs it.
{checks}
gates computes the outcome. A failed verdict, or an open critical or important \
finding, blocks the change. Back any "fail" with such a finding, so that the author \
knows what to fix.
"""
_CHECKS = """\
- check: your proof, which gates runs with the project's test command. Give one with \
each critical or important finding that a test can show, and leave it out otherwise.
  - "test", for wrong behaviour: a new, short test file that fails on this change \
because of the fault, and will pass once it is fixed. Give it a new name beside the \
project's own tests, and copy their imports and style. It must load, assert the right \
behaviour, end quickly and use no network. The author gets it to keep.
  - "edit", for a gap in the tests: a small edit that plainly breaks the code, which \
no test will notice. "old" must occur exactly once in that file.
"""


def _example(schema: Schema, given: Mapping[str, str | None]) -> str:
    """`given` holds the example for some keys, or None to leave one out."""
    if "enum" in schema:
        return f'"{"|".join(schema["enum"])}"'
    if schema["type"] == "array":
        return f"[{_example(schema['items'], given)}]"
    if schema["type"] == "object":
        pairs = []
        for key, inner in schema["properties"].items():
            if value := given.get(key, _example(inner, given)):
                pairs.append(f'"{key}": {value}')
        return f"{{{', '.join(pairs)}}}"
    if schema["type"] == "string":
        return f'"{schema["description"]}"'
    return "1" if schema["type"] == "integer" else "true|false"


def format_in_words(has_brief: bool, open_ids: Sequence[str], runs_checks: bool) -> str:
    """It offers only the answers that fit, and suggests none."""
    given: dict[str, str | None] = {"spec": '"no-brief"', "earlier": None}
    spec_means = "there is no brief"
    if has_brief:
        given["spec"] = '"pass|fail"'
        spec_means = "whether the change does what the brief asks, and no more"
    if open_ids:
        answers = [_example(_EARLIER, {"id": f'"{each}"'}) for each in open_ids]
        given["earlier"] = f"[{', '.join(answers)}]"
    if not runs_checks:
        given["check"] = None
    return _WORDS.format(
        example=_example(SCHEMA, given),
        spec_means=spec_means,
        checks=_CHECKS if runs_checks else "",
    )
