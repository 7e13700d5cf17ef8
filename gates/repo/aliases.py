"""Looking up one of git's aliases, in or outside a repository."""

import os
import subprocess


def git_alias(name: str, cwd: str, env: dict[str, str]) -> str:
    """Empty if there is none, or if git does not say."""
    try:
        done = subprocess.run(
            ["git", "config", "--get", f"alias.{name}"],
            cwd=cwd if os.path.isdir(cwd) else "/",
            env={**os.environ, **env},
            capture_output=True,
            timeout=5,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).strip()
