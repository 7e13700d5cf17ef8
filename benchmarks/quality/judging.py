"""A model that knows the bug labels the findings."""

import json
import re

from gates.review.spec import ReviewerSpec

_IDS = {"type": "array", "items": {"type": "string"}}
_KEYS = {
    "known_bug": _IDS,
    "wrong": _IDS,
    "same_fault": {"type": "array", "items": _IDS},
}
SCHEMA = {"type": "object", "properties": _KEYS, "required": list(_KEYS)}
JUDGE = ReviewerSpec("judge", role="You label the findings of a code review.")
_SHOWN = ("id", "severity", "path", "line", "message")
_PROMPT = """\
Three reviewers read one commit. The project is checked out as it was after it. Read \
the code that each finding is about, and label the findings by their ids.

## The known bug

{bug}

## The findings

{findings}

## The commit

{diff}

## Your answer

One JSON object, and nothing else:

{{"known_bug": ["id"], "wrong": ["id"], "same_fault": [["id", "id"]]}}

- known_bug: the findings that describe the known bug's cause or its effect. To point \
at its line for another reason is not enough.
- wrong: those whose claim about the code or its tests is false. One that is true and \
does not matter is not wrong.
- same_fault: each group of findings, by different reviewers, that one fix would \
resolve. Leave out findings that stand alone.
"""


def prompt(case, findings, diff):
    bug = f"At {case.path}:{case.line}. {case.bug}" if case.bug else "None is known."
    shown = [{key: finding[key] for key in _SHOWN} for finding in findings]
    return _PROMPT.format(bug=bug, findings=json.dumps(shown, indent=1), diff=diff)


def labels_in(text):
    """Raises ValueError unless it holds the object that was asked for."""
    found = re.search(r"(?s)\{.*\}", text)
    labels = json.loads(found[0] if found else text)
    if not all(isinstance(labels.get(key), list) for key in _KEYS):
        raise ValueError(f"it needs the lists {', '.join(_KEYS)}")
    return labels
