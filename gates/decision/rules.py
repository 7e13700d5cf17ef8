"""Which rules a change triggers, and which of its files each then covers."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gates.change.covering import covers
from gates.change.kinds import CODE, TEST, file_kinds, path_kind
from gates.change.prose import is_prose
from gates.decision.review_setup import is_setup, is_setup_path
from gates.repo.git import Repo
from gates.repo.trees import FileChange
from gates.trust.agent_files import is_obeyed
from gates.trust.policy import ALWAYS, STAGES, TESTS_AND_CODE, Policy, Rule

SETUP = "set-up"  # the `when` of the built-in rule

Scope = Callable[[FileChange], bool]


class ChangedFile(NamedTuple):
    change: FileChange
    kinds: tuple[str, ...]  # two, where one file holds both code and tests
    is_setup: bool = False

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def is_prose(self) -> bool:
        if self.is_setup or is_obeyed(self.path):
            return False
        return is_prose(self.change, self.kinds)


class Trigger(NamedTuple):
    """A rule that applies, and why."""

    rule: Rule
    files: tuple[ChangedFile, ...] = ()


def changed_files(
    repo: Repo, files: Iterable[FileChange], policy: Policy, adopted: bool = True
) -> list[ChangedFile]:
    """Adopting gates needs no review, so until then nothing is set-up."""
    return [
        ChangedFile(
            file,
            file_kinds(repo, file, policy.kinds),
            adopted and is_setup(repo, file, policy),
        )
        for file in files
    ]


def by_name(file: FileChange, policy: Policy) -> ChangedFile:
    """For a file that only a record names, whose blobs may be gone."""
    kinds = (path_kind(file.path, policy.kinds),)
    return ChangedFile(file, kinds, is_setup_path(file.path, policy))


def setup_rule(policy: Policy) -> Rule:
    """As strict as the strictest rule. With `people = 0`, the author will do."""
    people = max((rule.people for rule in policy.rules), default=0)
    if not people:
        return Rule(SETUP)
    stages = [rule.enforce for rule in policy.rules if rule.people == people]
    return Rule(SETUP, people=people, enforce=min(stages, key=STAGES.index))


def _triggering(rule: Rule, files: Sequence[ChangedFile]) -> list[ChangedFile]:
    if rule.when == SETUP:
        return [file for file in files if file.is_setup]
    if rule.paths:
        files = [file for file in files if covers(rule.paths, file.change)]
    if rule.when == TESTS_AND_CODE:
        kinds = {kind for file in files for kind in file.kinds}
        if not {TEST, CODE} <= kinds:
            return []
        return [file for file in files if TEST in file.kinds or CODE in file.kinds]
    return list(files) if rule.when == ALWAYS else []


def triggers(repo: Repo, files: Sequence[ChangedFile], policy: Policy) -> list[Trigger]:
    found = []
    for rule in (*policy.rules, setup_rule(policy)):
        if triggering := _triggering(rule, files):
            found.append(Trigger(rule, tuple(triggering)))
    return found


def in_scope(rule: Rule, file: ChangedFile) -> bool:
    if rule.when == SETUP:
        return file.is_setup
    if rule.paths:
        return covers(rule.paths, file.change)
    return rule.when == ALWAYS or not file.is_prose


def all_but_prose(agents: Iterable[str] = ()) -> Rule:
    """For a review that no rule of the policy asks for."""
    return Rule(TESTS_AND_CODE, agents=tuple(agents))


def scope_of(rule: Rule, files: Sequence[ChangedFile], policy: Policy) -> Scope:
    """Tells whether an edit counts, be it the change's own or one in a record."""
    inside = {file.path: in_scope(rule, file) for file in files}

    def includes(edit: FileChange) -> bool:
        if edit.path in inside:
            return inside[edit.path]
        return in_scope(rule, by_name(edit, policy))

    return includes
