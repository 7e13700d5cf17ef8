"""Which rules a change triggers, and which of its files each then covers."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gates.change.change import Change
from gates.change.covering import covers
from gates.change.kinds import CODE, TEST, file_kinds, path_kind
from gates.change.prose import is_prose
from gates.decision.review_setup import is_setup, is_setup_path
from gates.repo.git import Repo
from gates.repo.trees import PLAIN_FILE, Entry, FileChange
from gates.trust.agent_files import is_obeyed
from gates.trust.policy import (
    ALWAYS,
    STAGES,
    TESTS_AND_CODE,
    WEAKENED_TESTS,
    Policy,
    Rule,
)

if TYPE_CHECKING:
    from gates.change.weakened_tests.places import Weakening

SETUP = "set-up"  # the `when` of the built-in rule
# The name alone does not give the kind of a script, nor of a file with inline tests.
_KIND_IN_CONTENT = {".rs", ".zig", ".d"}

Scope = Callable[[FileChange], bool]


class ChangedFile(NamedTuple):
    change: FileChange
    kinds: tuple[str, ...]  # two, where one file holds both code and tests
    is_setup: bool = False
    is_linked: bool = False  # A link that may be run or obeyed leads to it.

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def is_prose(self) -> bool:
        if self.is_setup or self.is_linked or is_obeyed(self.path):
            return False
        return is_prose(self.change, self.kinds)


class Trigger(NamedTuple):
    """A rule that applies, and why."""

    rule: Rule
    files: tuple[ChangedFile, ...] = ()
    weakenings: tuple["Weakening", ...] = ()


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


def files_of(
    repo: Repo, change: Change, policy: Policy, adopted: bool = True
) -> list[ChangedFile]:
    """As `changed_files`, and it looks for links where that can matter."""
    files = changed_files(repo, change.files, policy, adopted)
    if len({file.is_prose for file in files}) < 2:
        return files
    from gates.decision.linked import links_in

    links = links_in(repo, change.after)
    return [file._replace(is_linked=links.give_effect_to(file.path)) for file in files]


def by_name(file: FileChange, policy: Policy) -> ChangedFile:
    """For a file that only a record names, whose blobs may be gone."""
    kinds = (path_kind(file.path, policy.kinds),)
    return ChangedFile(file, kinds, is_setup_path(file.path, policy))


def setup_rule(policy: Policy) -> Rule:
    """As strict as the strictest rule. With `people = 0`, the author will do."""
    people = max((rule.people for rule in policy.rules), default=0)
    stages = [rule.enforce for rule in policy.rules if rule.people == people]
    earliest = min(stages, key=STAGES.index, default=STAGES[0])
    return Rule(SETUP, people=people, enforce=earliest)


def _by_kinds(rule: Rule, files: Sequence[ChangedFile]) -> Trigger:
    if rule.when == SETUP:
        return Trigger(rule, tuple(file for file in files if file.is_setup))
    if rule.when == ALWAYS:
        return Trigger(rule, tuple(files))
    tests_and_code = [file for file in files if {TEST, CODE} & set(file.kinds)]
    kinds = {kind for file in tests_and_code for kind in file.kinds}
    return Trigger(rule, tuple(tests_and_code) if {TEST, CODE} <= kinds else ())


def _weakenings(
    repo: Repo, files: Sequence[ChangedFile], policy: Policy
) -> list["Weakening"]:
    from gates.change.weakened_tests.find import weakenings

    return weakenings(repo, [file.change for file in files], policy.kinds)


def _trigger(
    repo: Repo, rule: Rule, files: Sequence[ChangedFile], policy: Policy
) -> Trigger:
    """It has no files if the rule does not apply."""
    looked_at = [f for f in files if not rule.paths or covers(rule.paths, f.change)]
    if rule.when != WEAKENED_TESTS:
        return _by_kinds(rule, looked_at)
    paths = {file.path for file in looked_at}
    # All files are read, so that a test which moves out of `paths` is not a lost one.
    places = [one for one in _weakenings(repo, files, policy) if one.path in paths]
    weakened = {place.path for place in places}
    return Trigger(rule, tuple(f for f in files if f.path in weakened), tuple(places))


def triggers(repo: Repo, files: Sequence[ChangedFile], policy: Policy) -> list[Trigger]:
    rules = (*policy.rules, setup_rule(policy))
    found = [_trigger(repo, rule, files, policy) for rule in rules]
    return [trigger for trigger in found if trigger.files]


def in_scope(rule: Rule, file: ChangedFile) -> bool:
    if rule.when == SETUP:
        return file.is_setup
    if rule.paths:
        return covers(rule.paths, file.change)
    return rule.when == ALWAYS or not file.is_prose


def is_covered(file: ChangedFile, policy: Policy) -> bool:
    """Whether a rule could ask that it be read: all but prose outside every scope."""
    return not file.is_prose or any(in_scope(rule, file) for rule in policy.rules)


def _treatment(path: str, policy: Policy) -> tuple[object, ...]:
    """All that a file's name decides."""
    plain_file = Entry(PLAIN_FILE, "")
    file = by_name(FileChange(path, plain_file, plain_file), policy)
    scopes = [in_scope(rule, file) for rule in policy.rules]
    return file.kinds, file.is_prose, is_obeyed(path), scopes


def judged_alike(old: str, new: str, policy: Policy) -> bool:
    """Whether a file that moves between these paths stays under the same rules."""
    extensions = {os.path.splitext(path)[1] for path in (old, new)}
    if "" in extensions or (len(extensions) > 1 and extensions & _KIND_IN_CONTENT):
        return False
    if any(is_setup_path(path, policy) for path in (old, new)):
        return False
    return _treatment(old, policy) == _treatment(new, policy)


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
