"""Which rules a change triggers."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.change.kinds import file_kinds, path_kind
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.files import MB
from gates.system.globs import matcher
from gates.trust.lookup import FOLDER, has_policy
from gates.trust.policy import STAGES, TESTS_AND_CODE, Policy, Rule

PROTECTED = (
    "protected"  # the built-in rule's `when`, and the kind of the files that it guards
)


class Touched(NamedTuple):
    path: str
    kind: str


def _defines_reviewer(repo: Repo, file: FileChange, panel: Sequence[str]) -> bool:
    """Claude Code goes by the `name:` inside a file, and follows links, so any agent file can replace a reviewer."""
    path = f"/{file.path.lower()}"
    if "agents" not in path and ".claude" not in path:
        return False
    sides = [side for side in (file.old, file.new) if side.mode != ABSENT]
    if any(side.mode not in REGULAR for side in sides):
        return bool(panel) and (
            path.endswith("/.claude") or "/.claude/agents/" in f"{path}/"
        )
    if "agents/" not in path or not path.endswith(".md"):
        return False
    names = {path.rpartition("/")[2].removesuffix(".md")}
    for side in sides:
        text = repo.blob(side.id, MB).decode(errors="replace").lower()
        names.update(re.findall(r"""\bname["']?[ \t]*:[\s>|+"'-]*([\w.:-]+)""", text))
    return any(name.lower() in names for name in panel)


def _judged_alike(source: str, target: str, policy: Policy) -> bool:
    """Whether an edit of `source` had to meet each rule of the policy that an edit of `target` would have."""
    covered_alike = all(
        matcher(rule.paths)(source) == matcher(rule.paths)(target)
        for rule in policy.rules
    )
    # The name alone does not give the kind of a script without an extension, nor of a file with inline tests.
    extensions = {os.path.splitext(path)[1] for path in (source, target)}
    kinds = {path_kind(path, policy.kinds) for path in (source, target)}
    by_name_alone = len(extensions) == 1 or extensions.isdisjoint((".rs", ".zig", ".d"))
    return covered_alike and len(kinds) == 1 and by_name_alone and "" not in extensions


def touched(
    repo: Repo, change: Change, policy: Policy, guarded: bool = False
) -> list[Touched]:
    """Each changed path with its kind. A path has two when it holds both code and tests, or is protected.

    Adopting gates needs no review, so nothing is protected where the change's base has no policy. `guarded` says
    that the range's base has one all the same, as it may for a branch that forked long ago.
    """
    moved = {
        path for move in change.moves if _judged_alike(*move, policy) for path in move
    }
    found = [
        Touched(file.path, kind)
        for file in change.files
        if file.path not in moved
        for kind in file_kinds(repo, file, policy.kinds)
    ]
    protected = [
        Touched(file.path, PROTECTED)
        for file in change.files
        if file.path.partition("/")[0] == FOLDER
        or _defines_reviewer(repo, file, policy.panel)
    ]
    return (
        found + protected
        if protected and (guarded or has_policy(repo, change.base_commit))
        else found
    )


def all_rules(policy: Policy) -> tuple[Rule, ...]:
    """The policy's rules and the built-in one. In that, `people = 0` means that the author will do."""
    strictest = max(
        policy.rules,
        key=lambda rule: (rule.people, -STAGES.index(rule.enforce)),
        default=Rule(),
    )
    return (
        *policy.rules,
        Rule(
            PROTECTED,
            people=strictest.people,
            enforce=strictest.enforce if strictest.people else "commit",
        ),
    )


def triggering(rule: Rule, files: Iterable[Touched]) -> list[Touched]:
    """The files through which `rule` applies; none if it does not."""
    if rule.paths:
        covers = matcher(rule.paths)
        files = [file for file in files if covers(file.path)]
    if rule.when == TESTS_AND_CODE:
        files = [file for file in files if file.kind in ("test", "code")]
        return files if len({file.kind for file in files}) == 2 else []
    return [
        file for file in files if (file.kind == PROTECTED) == (rule.when == PROTECTED)
    ]
