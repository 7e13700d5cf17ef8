"""Running the checks that reviewers attach to findings, and keeping what came of them.

A check is code that a model wrote. So only `run_open_checks` runs one, and only
commands that would run the change's tests anyway call it. Hooks read kept results.
"""

import hashlib
import json
import os
import re
import threading
from collections.abc import Iterable
from typing import NamedTuple

from gates.repo.git import Repo
from gates.review import state, typed_state
from gates.review.rounds import version_of
from gates.review.subject import Subject
from gates.review.workfolder import write_work_file
from gates.system.text import quote
from gates.trust.record import NOT_REPRODUCED, REPRODUCED, UNCHECKED, Check, Finding

_MOST_KEPT = 200
_PLAIN_PATH = re.compile(r"[\w@+-][\w@+. -]*(/[\w@+-][\w@+. -]*)*")
# Tests that share a port or a database would fail each other.
_one_at_a_time = threading.Lock()


class Proof(NamedTuple):
    status: str  # as in `Finding.proof`
    reason: str
    output: str  # the end of what the tests printed, never for a record
    is_a_miss: bool  # The check ran and showed nothing, or it is itself broken.


def _file(repo: Repo, tree: str, check: Check) -> str:
    name = hashlib.sha256(json.dumps([tree, check]).encode()).hexdigest()
    return state.path(repo.common_dir, "proofs", f"{name}.json")


def known_proof(repo: Repo, tree: str, finding: Finding) -> Proof | None:
    """What came of its check on that version. Runs nothing."""
    if not (finding.check and finding.is_open):
        return None
    return typed_state.load(Proof, _file(repo, tree, finding.check))


def with_known_proofs(
    repo: Repo, tree: str, findings: Iterable[Finding]
) -> tuple[Finding, ...]:
    updated = []
    for finding in findings:
        proof = known_proof(repo, tree, finding)
        updated.append(finding._replace(proof=proof.status) if proof else finding)
    return tuple(updated)


def _prune(repo: Repo) -> None:
    files = state.files_in(state.path(repo.common_dir, "proofs"))
    if len(files) > 2 * _MOST_KEPT:
        for old in sorted(files, key=os.path.getmtime)[:-_MOST_KEPT]:
            state.remove(old)


def _run(repo: Repo, subject: Subject, checks: list[Check]) -> list[Proof]:
    from gates.probe.checks import CodeEdit, NewTest, run_checks

    given: list[NewTest | CodeEdit] = []
    for check in checks:
        if check.kind == "test":
            given.append(NewTest(check.path, check.new))
        else:
            given.append(CodeEdit(check.path, check.old, check.new))
    with _one_at_a_time:
        results = run_checks(repo, subject.change, subject.trust.policy, given)
    proofs = []
    for result in results:
        is_a_miss = result.broken or result.status == NOT_REPRODUCED
        proofs.append(Proof(result.status, result.reason, result.output, is_a_miss))
    return proofs


def run_open_checks(repo: Repo, subject: Subject, findings: Iterable[Finding]) -> None:
    """Runs those that have not yet said anything of this version."""
    tree = version_of(repo, subject.change).tree
    due: list[Check] = []
    for finding in findings:
        known = known_proof(repo, tree, finding)
        is_due = finding.is_open and (known is None or known.status == UNCHECKED)
        if is_due and finding.check and finding.check not in due:
            due.append(finding.check)
    if not (due and subject.trust.policy.probe_command):
        return
    for check, proof in zip(due, _run(repo, subject, due), strict=True):
        state.save(_file(repo, tree, check), proof)
    _prune(repo)


def _patch_that_adds(check: Check) -> str:
    lines = check.new.removesuffix("\n").split("\n")
    header = f"--- /dev/null\n+++ b/{check.path}\t\n@@ -0,0 +1,{len(lines)} @@\n"
    return header + "".join(f"+{line}\n" for line in lines)


def command_to_keep_test(repo: Repo, finding: Finding) -> str | None:
    """Leaves its failing test in the work folder as a patch, which clobbers none."""
    check = finding.check
    if not (check and check.kind == "test" and finding.proof == REPRODUCED):
        return None
    if not _PLAIN_PATH.fullmatch(check.path):
        return None
    if os.path.lexists(os.path.join(repo.top, check.path)):
        return None
    patch = _patch_that_adds(check)
    name = f"tests/{state.digest(patch)}.patch"
    path = write_work_file(repo.top, name, patch.encode(errors="replace"))
    from_top = os.path.relpath(path, os.path.realpath(repo.top))
    top = os.path.relpath(repo.top)
    git = "git" if top == "." else f"git -C {quote(top)}"
    return f"{git} apply {from_top}"
