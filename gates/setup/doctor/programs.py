"""Running the programs that doctor examines."""

import os
import re
from collections.abc import Mapping, Sequence

from gates.hooks.checks import Check
from gates.system import processes

_SECONDS = 600  # The first run of a hook installs it.


def run(
    argv: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    stdin: bytes = b"",
    seconds: int = _SECONDS,
) -> tuple[int | None, str]:
    """The exit code and the output."""
    try:
        done = processes.run(
            argv, folder, seconds, stdin, {**processes.project_environment(), **env}
        )
    except OSError as error:
        return 127, f"{argv[0]}: {error.strerror}"
    output = os.fsdecode(done.stdout + done.stderr).strip()
    return done.code, f"no answer in {seconds} seconds" if done.code is None else output


def version(name: str, argv: Sequence[str], least: tuple[int, int]) -> Check:
    code, output = run(argv, os.curdir, {})
    found = re.search(r"(\d+)\.(\d+)[\w.]*", output) if code == 0 else None
    if found and (int(found[1]), int(found[2])) >= least:
        return Check(name, "ok", found[0])
    detail = (
        f"{found[0]} is too old"
        if found
        else "not found, or its version cannot be read"
    )
    return Check(
        name, "warn", detail, f"Install {name} {least[0]}.{least[1]} or later."
    )
