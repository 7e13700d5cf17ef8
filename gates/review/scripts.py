"""A reviewer's script is run as a trusted commit has it.

Or else a change, or an earlier commit of its branch, could write its own reviewer.
"""

import contextlib
import os

from gates.repo.git import Repo
from gates.repo.remotes import fork_from_default
from gates.repo.scratch import scratch_checkout
from gates.repo.trees import tree_of
from gates.review.spec import ReviewerSpec
from gates.review.subject import Subject
from gates.system.errors import Undecided
from gates.system.text import plain
from gates.trust.lookup import trust_at


def _fork(repo: Repo, subject: Subject) -> str | None:
    """A staged change's base is HEAD, which only its author may have seen."""
    if subject.branch is not None or subject.base is None:
        return None
    return fork_from_default(repo, subject.base)


def _trusted_commit(repo: Repo, subject: Subject, spec: ReviewerSpec) -> str | None:
    """Where the branch forks, unless the branch itself sets this reviewer up."""
    for commit in (_fork(repo, subject), subject.base):
        trust = trust_at(repo, commit)
        if trust.adopted and trust.policy.reviewer(spec.name).command == spec.command:
            return commit
    return None


def _is_file_in(repo: Repo, tree: str, word: str) -> bool:
    path = os.path.normpath(word).replace(os.sep, "/")
    if os.path.isabs(path) or path.partition("/")[0] in (".", ".."):
        return False
    found = repo.read(f"{tree}:{path}", 0)
    return found is not None and found.type == "blob"


def with_trusted_scripts(
    repo: Repo, subject: Subject, spec: ReviewerSpec, stack: contextlib.ExitStack
) -> ReviewerSpec:
    """Its command then names files in a checkout that lasts as long as `stack`."""
    trusted = _trusted_commit(repo, subject, spec) if spec.command else None
    if trusted is None:
        return spec
    program, *words = spec.command
    if "/" in program:  # A bare one is found on PATH.
        words.append(program)
    scripts = {word for word in words if _is_file_in(repo, trusted, word)}
    for word in set(words) - scripts:
        if _is_file_in(repo, subject.change.after, word):
            raise Undecided(
                f"The change or its branch adds {plain(word)}, which a reviewer's "
                "command runs. Ask a person to review it."
            )
    if not scripts:
        return spec
    folder = stack.enter_context(scratch_checkout(repo, tree_of(repo, trusted)))
    paths = {script: os.path.join(folder, script) for script in scripts}
    return spec._replace(command=tuple(paths.get(word, word) for word in spec.command))
