"""This clone's log of bypasses, refusals and crashes. The decision never reads it."""

import json
import os
import time
from typing import Any

_LOG = "events.jsonl"


def state_path(common_dir: str, *names: str) -> str:
    return os.path.join(common_dir, "gates", *names)


def timestamp(seconds: float) -> str:
    """UTC to the millisecond, in a form that sorts as text."""
    whole = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{whole}.{int(seconds % 1 * 1000):03}Z"


def now() -> str:
    return timestamp(time.time())


def log(common_dir: str, event: str, **details: object) -> None:
    os.makedirs(state_path(common_dir), exist_ok=True)
    entry = json.dumps({"time": now(), "event": event, **details})
    # One appending write, so that processes never interleave. The newline comes first,
    # to end a line that a full disk cut short.
    with open(state_path(common_dir, _LOG), "ab", buffering=0) as file:
        file.write(f"\n{entry}".encode())


def _entry(line: bytes) -> dict[str, Any]:
    """Empty where the line is damaged."""
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}


def read(common_dir: str, event: str) -> list[dict[str, Any]]:
    """The events of one kind, oldest first."""
    try:
        with open(state_path(common_dir, _LOG), "rb") as file:
            return [entry for entry in map(_entry, file) if entry.get("event") == event]
    except FileNotFoundError:
        return []
