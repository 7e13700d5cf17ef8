"""Settings of gates in a clone's own git config."""

from gates.repo.git import Repo

_NOT_SET = 5  # git's exit code


def set_local(repo: Repo, key: str, value: str | None) -> None:
    """None removes the setting."""
    if repo.config(key) == value:
        return
    change = ["--unset-all", key] if value is None else ["--replace-all", key, value]
    repo.run("config", "--local", *change, ok=(0, _NOT_SET))
