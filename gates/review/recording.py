"""Signing a report, and putting the record where git will commit it."""

import contextlib
import functools
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from gates.change.change import REVIEWS, Change, between, signed_trees, staged_change
from gates.decision.rules import SETUP
from gates.repo import history, index, trees
from gates.repo.git import GitError, Repo
from gates.repo.trees import known_commit
from gates.review.report import Report
from gates.review.subject import Subject, rules_of
from gates.system import events
from gates.system.errors import Refused, Undecided
from gates.system.files import write_atomically
from gates.system.text import plain
from gates.trust import keys
from gates.trust.lookup import FOLDER
from gates.trust.record import (
    SIZE_LIMIT,
    Record,
    Reviewer,
    parse_record,
    payload,
    serialise,
)

_POLICY_COMMITS_KEPT = 20
_COMMIT_TRIES = 100


def records_in(repo: Repo, change: Change) -> dict[str, Record | None]:
    """What a change adds under `.reviews`, by path; None where it is not a record. Signatures are not checked."""
    found: dict[str, Record | None] = dict.fromkeys(
        file.path for file in change.records
    )
    for file in (file for file in change.records if file.new.mode in trees.REGULAR):
        with contextlib.suppress(ValueError):
            found[file.path] = parse_record(
                file.path, repo.blob(file.new.id, SIZE_LIMIT)
            ).record
    return found


def _publishable(repo: Repo, text: str) -> str:
    """Records are committed, so they hold no local path and no PII value."""
    from gates.pii import mask

    text = text.encode(errors="replace").decode().replace(f"{repo.top}/", "")
    for folder, short in ((repo.top, "."), (os.path.expanduser("~"), "~")):
        if len(folder) > 1 and folder in text:
            text = re.sub(rf"(?<![\w/.]){re.escape(folder)}(?![\w-])", short, text)
    return mask(text)


def cleaned(repo: Repo, report: Report) -> Report:
    clean = functools.partial(_publishable, repo)
    findings = (
        f._replace(
            category=clean(f.category),
            message=clean(f.message),
            suggestion=clean(f.suggestion),
        )
        for f in report.findings
    )
    return report._replace(summary=clean(report.summary), findings=tuple(findings))


def _policy_history(
    repo: Repo, subject: Subject, reviewer: Reviewer
) -> tuple[str, ...]:
    if (
        reviewer.kind != "person"
        or not subject.base
        or not any(r.when == SETUP for r in rules_of(repo, subject))
    ):
        return ()
    latest = history.touching(repo, subject.base, FOLDER, 1)
    return tuple(
        dict.fromkeys(
            latest
            + history.touching(
                repo, subject.base, FOLDER, _POLICY_COMMITS_KEPT, "--full-history"
            )
        )
    )


def _build(repo: Repo, subject: Subject, reviewer: Reviewer, report: Report) -> Record:
    base_tree, tree = signed_trees(repo, subject.change)
    report = cleaned(repo, report)
    return Record(
        tree,
        base_tree,
        subject.change.base_commit,
        subject.branch is not None,
        subject.change.files,
        reviewer,
        report.approved,
        report.spec,
        report.quality,
        report.summary,
        report.findings,
        events.now(),
        conflicts=subject.change.conflicts,
        policy_history=_policy_history(repo, subject, reviewer),
    )


def _refuse_second_answer(record: Record, present: Mapping[str, Record | None]) -> None:
    if (
        record.reviewer.kind == "agent"
        and (earlier := present.get(record.path))
        and not earlier.approved
    ):
        raise Refused(
            f"{plain(record.reviewer.name)} has rejected this very change. Fix its findings, or ask a person."
        )


def _require_plain_folders(repo: Repo, path: str) -> None:
    for folder in (REVIEWS, os.path.dirname(path)):
        found = os.path.join(repo.top, folder)
        if os.path.islink(found) or os.path.isfile(found):
            raise Undecided(
                f"{folder} is a file or a symbolic link, where records need a folder. Move it away first."
            )


def put_in_place(
    repo: Repo, path: str, data: bytes, dropped: Sequence[str] = ()
) -> None:
    """The file comes first: `git commit -a` drops a record that is only in the index."""
    draft, target = (
        events.state_path(repo.git_dir, f"draft-{os.urandom(8).hex()}"),
        os.path.join(repo.top, path),
    )
    write_atomically(
        draft, data
    )  # Not beside the target: if we were killed, it would be left there to block commits.
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(draft, target)
    index.stage(repo, {path: index.store(repo, data), **dict.fromkeys(dropped)})
    for old in dropped:
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            os.unlink(os.path.join(repo.top, old))


def superseded(repo: Repo, staged: Change, reviewer: Reviewer) -> dict[str, Record]:
    """The reviewer's staged records that no commit holds yet."""
    uncommitted = tuple(
        f for f in staged.records if repo.read(f"HEAD:{f.path}") is None
    )
    found = records_in(repo, staged._replace(records=uncommitted))
    return {
        path: record
        for path, record in found.items()
        if record and record.reviewer[:2] == reviewer[:2]
    }


def _stage(repo: Repo, subject: Subject, record: Record, data: bytes) -> None:
    staged = staged_change(repo, subject.amend)
    _refuse_second_answer(record, records_in(repo, staged))
    current = signed_trees(repo, staged)[
        1
    ]  # A slow review of an older tree must not push out one of this tree.
    older = superseded(repo, staged, record.reviewer).items()
    put_in_place(
        repo,
        record.path,
        data,
        [
            p
            for p, old in older
            if p != record.path and (old.tree != current or record.tree == current)
        ],
    )


def _commit_on_head(repo: Repo, record: Record, data: bytes) -> None:
    """One try. Built with plumbing in an index of its own, so the user's staged and unstaged work stays out of it."""
    head = known_commit(repo, "HEAD")
    if trees.tree_without(repo, head.tree, REVIEWS) != record.tree:
        raise Refused(
            "The branch has moved on since the review began, so nothing was recorded. Review it again."
        )
    present = records_in(repo, between(repo, record.base_commit, head.tree))
    _refuse_second_answer(record, present)
    strays = [
        path for path, found in present.items() if found is None and path != record.path
    ]
    tree = index.tree_with(
        repo,
        head.tree,
        {**dict.fromkeys(strays), record.path: ("100644", index.store(repo, data))},
    )
    message = f"Record a branch review: {'approved' if record.approved else 'changes requested'} by {record.reviewer.name}"
    signing = (
        ["-S"]
        if repo.maybe("config", "--type=bool", "commit.gpgSign") == "true"
        else []
    )
    commit = repo.text(
        "commit-tree", *signing, "-p", head.id, tree, stdin=f"{message}\n".encode()
    )
    index.stage(
        repo, dict.fromkeys(strays)
    )  # They leave git, but stay in the work tree: they may be someone's notes.
    put_in_place(repo, record.path, data)
    repo.run("update-ref", "-m", "gates: branch review", "HEAD", commit, head.id)


def _commit(repo: Repo, record: Record, data: bytes) -> None:
    for tries_left in reversed(range(_COMMIT_TRIES)):
        try:
            return _commit_on_head(repo, record, data)
        except GitError as error:  # Reviewers finish together, and only one of them moves the branch at a time.
            if not tries_left or "update-ref" not in str(error):
                raise
    return None


def record_review(
    repo: Repo,
    subject: Subject,
    reviewer: Reviewer,
    report: Report,
    *,
    key: keys.Key | None = None,
    brief: str | None = None,
    probe: Mapping[str, Any] | None = None,
    task: Mapping[str, Any] | None = None,
) -> Record:
    """Signs, then stages the record, or for a branch commits it. `brief` is the brief's SHA-256."""
    record = _build(repo, subject, reviewer, report)._replace(
        brief=brief, probe=probe, task=task
    )
    _require_plain_folders(repo, record.path)
    key = key or keys.my_key(repo, reviewer.kind, subject.trust.signers)
    data = serialise(record, keys.sign(key, reviewer.kind, payload(record)))
    if len(data) > SIZE_LIMIT:
        raise Undecided(
            f"The record would be over the limit of {SIZE_LIMIT >> 20} MB. Split the change."
        )
    if record.branch:
        _commit(repo, record, data)
    else:
        _stage(repo, subject, record, data)
    return record
