"""This clone's event log: bypasses, refusals and crashes. The decision never reads it."""

import json
import os
import time
from typing import Any


def state_path(common_dir: str, *names: str) -> str:
    return os.path.join(common_dir, "gates", *names)


def timestamp(seconds: float) -> str:
    """UTC to the millisecond, in a form that sorts as text."""
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{int(seconds % 1 * 1000):03}Z"


def now() -> str:
    return timestamp(time.time())


def log(common_dir: str, event: str, **details: object) -> None:
    os.makedirs(state_path(common_dir), exist_ok=True)
    # One appending write, so processes never interleave; the leading newline ends a line that a full disk cut short.
    with open(state_path(common_dir, "events.jsonl"), "ab", buffering=0) as file:
        file.write(
            b"\n" + json.dumps({"time": now(), "event": event, **details}).encode()
        )


def read(common_dir: str, event: str) -> list[dict[str, Any]]:
    """The events of one kind, oldest first."""
    found = []
    try:
        with open(state_path(common_dir, "events.jsonl"), "rb") as file:
            for line in file:
                try:
                    entry = json.loads(line)
                except ValueError:
                    continue
                if isinstance(entry, dict) and entry.get("event") == event:
                    found.append(entry)
    except FileNotFoundError:
        pass
    return found
