"""An agent commits: the gates decide now if the index is what will be committed, and otherwise the git hook must."""

import os
import re
from collections.abc import Iterator
from functools import cache, partial

from gates.guard.answer import Refusal
from gates.guard.rules.changes import GATE_IDS, text_of
from gates.guard.rules.git import Commit
from gates.guard.rules.reasons import refusal
from gates.hooks.git_hooks import is_installed
from gates.repo.git import GitError, Repo
from gates.shell.unknown import UNKNOWN
from gates.system.errors import Refused, UsageError
from gates.system.text import plain_lines
from gates.trust.policy import POLICY_PATH


def _gates_in_use(repo: Repo) -> list[str]:
    """Those that the pre-commit config names. A policy means the review gate, and all three if none is named."""
    lines = (text_of(f"{repo.top}/.pre-commit-config.yaml") or "").splitlines()
    config = "\n".join(line.partition("#")[0] for line in lines)
    named = [gate for gate in GATE_IDS if gate in config]
    if not (repo.read(f"HEAD:{POLICY_PATH}") or repo.read(f":{POLICY_PATH}")):
        return named
    return [
        gate for gate in GATE_IDS if gate in named or gate == "review-gate" or not named
    ]


@cache
def _pii_filters(top: str) -> list[tuple[str, str]]:
    """The `files` and `exclude` patterns of the pre-commit config and of the hook's entry in it."""
    from gates.hooks import config_file

    config = config_file.parse(text_of(f"{top}/{config_file.CONFIG}"))
    levels = [
        config,
        *(
            hook
            for hook in config_file.hooks(config, ours=True)
            if hook["id"] == "pii-gate"
        ),
    ]
    return [(level.get("files", ""), level.get("exclude", "^$")) for level in levels]


def _pii_hook_sees(top: str, path: str) -> bool:
    try:
        return all(
            re.search(files, path) and not re.search(exclude, path)
            for files, exclude in _pii_filters(top)
        )
    except (UsageError, re.error, TypeError):
        return True


def _objections(
    repo: Repo, gates: list[str], amend: bool
) -> Iterator[tuple[str, str | None]]:
    if "agents-gate" in gates:
        from gates.clients.claude import agents

        yield "agents-gate", agents.check_staged(repo, amend)
    if "pii-gate" in gates:
        from gates import pii

        yield (
            "pii-gate",
            pii.check_staged(repo, amend, partial(_pii_hook_sees, repo.top)),
        )
    if "review-gate" in gates:
        from gates.change.change import staged_change
        from gates.clients.calling import current_reader
        from gates.decision.commit_gate import judge_staged
        from gates.explain.commit_message import commit_message
        from gates.system import events

        checked = judge_staged(repo, staged_change(repo, amend), events.now(), amend)
        yield (
            "review-gate",
            None if checked.passed else commit_message(repo, checked, current_reader()),
        )


def _check(repo: Repo, commit: Commit) -> Refusal | None:
    gates = _gates_in_use(repo)
    if not commit.of_index:
        return (
            refusal("hook-missing", repo.top)
            if {*gates} - {"push-gate"} and not is_installed(repo)
            else None
        )
    found = {
        gate: message
        for gate, message in _objections(repo, gates, commit.amend)
        if message
    }
    return Refusal(next(iter(found)), "\n\n".join(found.values())) if found else None


def check_commits(commits: list[Commit]) -> Refusal | None:
    for commit in {
        (each.cwd, *each.env.items(), each.of_index): each for each in commits
    }.values():
        if UNKNOWN in "".join([commit.cwd, *commit.env.values()]):
            continue  # Only the git hook can know which repository this is.
        try:
            repo = Repo(commit.cwd, {**os.environ, **commit.env})
        except GitError:
            continue  # Not a repository, or not yet: git will say so itself.
        try:
            with repo:
                if found := _check(repo, commit):
                    return found
        except (Refused, GitError) as error:
            return Refusal(
                "undecided",
                plain_lines(f"gates could not decide on this commit. {error}"),
            )
    return None
