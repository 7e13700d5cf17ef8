"""What a new session of any coding agent is told."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gates.clients import twins
from gates.explain.reader import Reader
from gates.hooks.checks import Check, quick_checks
from gates.repo.discovery import find_project
from gates.repo.git import GitError, Repo
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import count, plain, some
from gates.trust.lookup import trust_at
from gates.trust.policy import TESTS_AND_CODE, WEAKENED_TESTS, Policy, Rule

_MOST_RULES = 8
_CHANGES = {
    TESTS_AND_CODE: "a change to both tests and code",
    WEAKENED_TESTS: "a change that weakens tests",
}


class Note(NamedTuple):
    top: str
    common_dir: str
    guidance: str  # for the agent
    faults: str  # for the user as well; empty if there are none

    @property
    def whole(self) -> str:
        return f"{self.guidance}\n{self.faults}".strip()


def _rule(rule: Rule) -> str:
    change = _CHANGES.get(rule.when or "", "any change")
    if rule.paths:
        change += f" in {some(rule.paths)}"
    reviewers = list(rule.agents)
    if rule.people:
        reviewers.append(count(rule.people, "person", "people"))
    by = some(reviewers, 8)
    return f"- Before {rule.enforce}, {change} needs a signed review by {by}."


def _how_to_be_reviewed(reader: Reader) -> str:
    if reader.spawns_reviewers:
        return (
            f"run `{gates_command()} prepare`, spawn the reviewers that it names in "
            "one message, wait for them"
        )
    return f"run `{gates_command()} review` with a timeout of 15 minutes"


def _guidance(policy: Policy, reader: Reader) -> Iterator[str]:
    yield "This repository uses gates."
    yield from map(_rule, policy.rules[:_MOST_RULES])
    if policy.panel:
        yield (
            f"For the agents' review: stage the change, {_how_to_be_reviewed(reader)}, "
            "and commit. gates writes their prompts and signs their verdicts. An edit "
            "after that needs a new review."
        )
    if reader.note:
        yield reader.note
    yield (
        "Never skip the hooks, write under .reviews/ or sign a review. "
        "If a person must decide, stop and ask."
    )


def _not_wired(faults: list[str]) -> str:
    if not faults:
        return ""
    listed = plain("; ".join(fault.removesuffix(".") for fault in faults))
    return (
        f"gates is not fully wired. {listed}. "
        f"For the fixes, a person runs: {gates_command()} doctor"
    )


def note_for(
    cwd: str, reader: Reader, own_checks: Callable[[Repo], list[Check]] = lambda _: []
) -> Note | None:
    """None in a repository that does not use gates."""
    project = find_project(cwd)
    if project is None or not os.path.isdir(os.path.join(project[0], ".gates")):
        return None
    top, common_dir = project
    twins.forget_old_calls(common_dir)
    lines: list[str] = []
    faults: list[str] = []
    try:
        with Repo(top) as repo:
            for check in (*quick_checks(repo), *own_checks(repo)):
                if check.status == "fail":
                    faults.append(f"{check.name}: {check.detail}")
            lines += _guidance(trust_at(repo, "HEAD").policy, reader)
    except (Refused, GitError) as error:
        faults.append(str(error).partition("\n")[0])
    return Note(top, common_dir, "\n".join(lines), _not_wired(faults))
