"""Getting commits from a code host, for a CI job. Nothing is checked out."""

import base64
import subprocess
from collections.abc import Iterable, Mapping

from gates.repo.git import GitError, Repo

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")


def empty_repository(folder: str) -> Repo:
    made = subprocess.run(["git", "init", "--quiet", folder], capture_output=True)
    if made.returncode:
        raise GitError(f"git init failed: {made.stderr.decode(errors='replace')}")
    return Repo(folder)


class Remote:
    """A repository to fetch from. The token goes to its URL alone, and is not saved."""

    def __init__(self, repo: Repo, url: str, token: str = "") -> None:
        self.repo = repo
        self._url = url
        self._env = {"GIT_TERMINAL_PROMPT": "0"}
        if token:
            self._env |= _login(repo.env, url, token)

    def fetch(self, *refspecs: str) -> None:
        self.repo.run(*_FETCH, "--", self._url, *refspecs, env=self._env)

    def fetch_branch(self, branch: str) -> str:
        """Returns the ref that now holds it."""
        ref = f"refs/remotes/origin/{branch}"
        self.fetch(f"+refs/heads/{branch}:{ref}")
        return ref

    def fetch_if_kept(self, commits: Iterable[str]) -> None:
        """A host keeps a commit that was force-pushed away, but not for ever."""
        for commit in commits:
            if self.repo.read(commit) is None:
                fetch = (*_FETCH, "--", self._url, commit)
                self.repo.run(*fetch, env=self._env, ok=(0, 1, 128))


def refs_under(repo: Repo, prefix: str) -> dict[str, str]:
    """Each ref's commit, by the rest of its name."""
    lines = repo.text("for-each-ref", "--format=%(refname) %(objectname)", prefix)
    pairs = (line.split(" ") for line in lines.splitlines())
    return {name.removeprefix(prefix): commit for name, commit in pairs}


def first_parent_line(repo: Repo, base: str, tip: str) -> list[str]:
    """The commits from after `base` up to `tip`, oldest first."""
    return repo.text("rev-list", "--first-parent", "--reverse", tip, f"^{base}").split()


def _login(env: Mapping[str, str], url: str, token: str) -> dict[str, str]:
    login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    index = int(env.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(index + 1),
        f"GIT_CONFIG_KEY_{index}": f"http.{url}.extraHeader",
        f"GIT_CONFIG_VALUE_{index}": f"Authorization: Basic {login}",
    }
