"""Whether a program that gates relies on is new enough."""

import os
import re
from collections.abc import Sequence

from gates.hooks.checks import Check
from gates.system import programs


def version(name: str, argv: Sequence[str], least: tuple[int, int]) -> Check:
    code, output = programs.run(argv, os.curdir, {})
    found = re.search(r"(\d+)\.(\d+)[\w.]*", output) if code == 0 else None
    fix = f"Install {name} {least[0]}.{least[1]} or later."
    if found is None:
        return Check(name, "warn", "not found, or its version cannot be read", fix)
    if (int(found[1]), int(found[2])) < least:
        return Check(name, "warn", f"{found[0]} is too old", fix)
    return Check(name, "ok", found[0])
