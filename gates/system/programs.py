"""Running a program only to see what it says."""

import os
from collections.abc import Mapping, Sequence

from gates.system import processes

_SECONDS = 600  # The first run of a hook installs it.


def run(
    argv: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    stdin: bytes = b"",
    seconds: int = _SECONDS,
) -> tuple[int | None, str]:
    """The exit code and the output. `env` is added to the project's environment."""
    whole_env = {**processes.project_environment(), **env}
    try:
        done = processes.run(argv, folder, seconds, stdin, whole_env)
    except OSError as error:
        return 127, f"{argv[0]}: {error.strerror}"
    if done.code is None:
        return None, f"no answer in {seconds} seconds"
    return done.code, os.fsdecode(done.stdout + done.stderr).strip()
