"""What git knows about its hooks, and the samples that are sent through them."""

import os

from gates.repo.git import Repo
from gates.repo.index import stage, staged_tree, store

_SAMPLE_IDENTITY = {
    f"GIT_{who}_{part}": "doctor"
    for who in ("AUTHOR", "COMMITTER")
    for part in ("NAME", "EMAIL")
}


def hooks_folder(repo: Repo) -> str:
    """Where git looks for hooks in this work tree."""
    if not hooks_path_values(repo):
        return os.path.realpath(os.path.join(repo.common_dir, "hooks"))
    # Not --path-format=absolute, which fails when core.hooksPath is empty.
    folder = repo.text("rev-parse", "--git-path", "hooks") or "/"
    return os.path.realpath(os.path.join(repo.top, folder))


def hooks_path_values(repo: Repo) -> list[str]:
    """Every setting of core.hooksPath. The last one counts."""
    if "core.hookspath" not in repo.settings():
        return []
    query = ("config", "-z", "--type=path", "--get-all", "core.hooksPath")
    return os.fsdecode(repo.run(*query, ok=(0, 1))).split("\0")[:-1]


def ignore_hooks_path_of_this_shell() -> None:
    """Some agents' shells switch hooks off, which says nothing of the clone."""
    for name, value in os.environ.items():
        if name.startswith("GIT_CONFIG_KEY_") and value.lower() == "core.hookspath":
            os.environ[name] = "gates.ignored"


def config_hook_commands(repo: Repo, hook: str) -> list[str]:
    """Of enabled `hook.NAME` entries. A git before 2.54 has none."""
    if not any(key.startswith("hook.") for key in repo.settings()):
        return []
    listed = os.fsdecode(repo.run("hook", "list", hook, ok=(0, 1, 129))).splitlines()
    names = [name for name in listed if name.split() == [name]]
    return [repo.config(f"hook.{name}.command") or "" for name in names]


def declined_settings(repo: Repo) -> list[str]:
    """Each NAME for which `gates.NAME` is false."""
    declined = [key for key, value in repo.settings().items() if value == "false"]
    return [key.removeprefix("gates.") for key in declined if key.startswith("gates.")]


def get_in_file(repo: Repo, path: str, key: str) -> str | None:
    return repo.maybe("config", "--file", path, key)


def set_in_file(repo: Repo, path: str, key: str, value: str) -> None:
    repo.run("config", "--file", path, key, value)


def remove_includes(repo: Repo, ending: str) -> None:
    """Takes out each conditional include of a file whose path ends so."""
    if not any(path.endswith(ending) for path in repo.settings().values()):
        return
    query = ("config", "--local", "-z", "--get-regexp", r"^includeif\..*\.path$")
    for setting in os.fsdecode(repo.run(*query, ok=(0, 1))).split("\0"):
        key, _, path = setting.partition("\n")
        if path.endswith(ending):
            repo.run("config", "--local", "--unset-all", key)


def write_sample_index(repo: Repo, index: str, sample: str) -> None:
    """An index in which one empty file is staged, and nothing else.

    git is told to leave the work tree out of it, so that no hook finds unstaged work
    to put aside, or a file of the user's to format.
    """
    env = {"GIT_INDEX_FILE": index}
    repo.run("read-tree", "HEAD" if repo.read("HEAD") else staged_tree(repo), env=env)
    stage(repo, {sample: store(repo, b"")}, index)
    paths = repo.run("ls-files", "-z", env=env)
    # In a sparse checkout, git takes the first mark off again.
    for mark in ("--skip-worktree", "--assume-unchanged"):
        repo.run("update-index", mark, "-z", "--stdin", stdin=paths, env=env)


def sample_commit(repo: Repo, index: str) -> str:
    """A commit of this index on top of HEAD, on no branch."""
    words = ("commit-tree", "--no-gpg-sign", "-m", "Sample", "-p", "HEAD")
    return repo.text(*words, staged_tree(repo, index), env=_SAMPLE_IDENTITY)
