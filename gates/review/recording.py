"""Signing a report, and putting the record where git will commit it."""

import contextlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gates.change.change import between, signed_trees, staged_change
from gates.decision.evidence import records_in
from gates.decision.review_setup import is_setup
from gates.repo import history, index
from gates.repo.git import Repo
from gates.repo.trees import REVIEWS
from gates.review.report import Report
from gates.review.subject import Subject
from gates.system import events
from gates.system.errors import Refused, Undecided
from gates.system.files import MB, write_atomically
from gates.system.text import plain
from gates.trust import keys
from gates.trust.lookup import FOLDER
from gates.trust.record import (
    SIZE_LIMIT,
    Finding,
    Record,
    Reviewer,
    Usage,
    payload,
    serialise,
)

_POLICY_COMMITS_KEPT = 20


class Context(NamedTuple):
    """What a record says besides the report. Each field is as in `Record`."""

    brief: str | None = None
    probe: Mapping[str, Any] | None = None
    task: Mapping[str, Any] | None = None
    answers: tuple[str, ...] = ()
    dismisses: tuple[str, ...] = ()
    carried_from: str | None = None
    usage: Usage = Usage()


def _publishable(repo: Repo, text: str) -> str:
    """Records are committed, so they hold no local path and no PII value."""
    if not text:
        return text
    from gates.pii.masking import mask_prose

    text = text.encode(errors="replace").decode().replace(f"{repo.top}/", "")
    for folder, short in ((repo.top, "."), (os.path.expanduser("~"), "~")):
        if len(folder) > 1 and folder in text:
            text = re.sub(rf"(?<![\w/.]){re.escape(folder)}(?![\w-])", short, text)
    return mask_prose(text)


def _with_clean_words(repo: Repo, finding: Finding) -> Finding:
    return finding._replace(
        category=_publishable(repo, finding.category),
        message=_publishable(repo, finding.message),
        suggestion=_publishable(repo, finding.suggestion),
    )


def with_clean_words(repo: Repo, report: Report) -> Report:
    findings = [_with_clean_words(repo, finding) for finding in report.findings]
    summary = _publishable(repo, report.summary)
    return report._replace(summary=summary, findings=tuple(findings))


def _for_the_record(repo: Repo, finding: Finding) -> Finding:
    """A check is kept only while it is needed. Masking would break it, so it goes."""
    is_clean = all(_publishable(repo, text) == text for text in finding.check or ())
    return finding if finding.is_open and is_clean else finding._replace(check=None)


def _policy_history(repo: Repo, subject: Subject) -> tuple[str, ...]:
    """Only an approval of the review set-up goes out of date with it."""
    policy, files = subject.trust.policy, subject.change.files
    if not (subject.base and any(is_setup(repo, file, policy) for file in files)):
        return ()
    latest = history.touching(repo, subject.base, FOLDER, 1)
    recent = history.touching(
        repo, subject.base, FOLDER, _POLICY_COMMITS_KEPT, "--full-history"
    )
    return tuple(dict.fromkeys(latest + recent))


def unsigned_record(
    repo: Repo, subject: Subject, reviewer: Reviewer, report: Report, context: Context
) -> Record:
    base_tree, tree = signed_trees(repo, subject.change)
    report = with_clean_words(repo, report)
    by_person = reviewer.kind == "person"
    return Record(
        tree=tree,
        base_tree=base_tree,
        base_commit=subject.change.base_commit,
        branch=subject.branch is not None,
        files=subject.change.files,
        reviewer=reviewer,
        approved=report.approved,
        spec=report.spec,
        quality=report.quality,
        summary=report.summary,
        findings=tuple(_for_the_record(repo, each) for each in report.findings),
        time=events.now(),
        conflicts=subject.change.conflicts,
        policy_history=_policy_history(repo, subject) if by_person else (),
        **context._asdict(),
    )


def _refuse_second_answer(record: Record, present: Mapping[str, Record | None]) -> None:
    earlier = present.get(record.path)
    if record.reviewer.kind == "agent" and earlier and not earlier.approved:
        raise Refused(
            f"{plain(record.reviewer.name)} has rejected this very change. "
            "Fix its findings, or ask a person."
        )


def _require_plain_folders(repo: Repo, path: str) -> None:
    for folder in (REVIEWS, os.path.dirname(path)):
        found = os.path.join(repo.top, folder)
        if os.path.islink(found) or os.path.isfile(found):
            raise Undecided(
                f"{folder} is a file or a symbolic link, where records need a folder. "
                "Move it away first."
            )


def put_in_place(
    repo: Repo, path: str, data: bytes, dropped: Sequence[str] = ()
) -> None:
    """The file comes first: `git commit -a` drops one that is only in the index."""
    # A draft beside the target would block commits if we were killed.
    draft = events.state_path(repo.git_dir, f"draft-{os.urandom(8).hex()}")
    target = os.path.join(repo.top, path)
    write_atomically(draft, data)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(draft, target)
    index.stage(repo, {path: index.store(repo, data), **dict.fromkeys(dropped)})
    for old in dropped:
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            os.unlink(os.path.join(repo.top, old))


def _superseded(
    repo: Repo, record: Record, present: Mapping[str, Record | None], staged_tree: str
) -> list[str]:
    """The same reviewer's other staged records, which no commit holds yet."""
    paths = []
    for path, old in present.items():
        if not old or path == record.path or not old.reviewer.is_same(record.reviewer):
            continue
        # A slow review of an older tree must not push out one of this tree.
        is_more_current = old.tree == staged_tree and record.tree != staged_tree
        # An approval of this tree from another start may cover more.
        is_as_good = old.approved and record.approved and old.tree == record.tree
        if not (is_more_current or is_as_good) and repo.read(f"HEAD:{path}", 0) is None:
            paths.append(path)
    return paths


def _stage(repo: Repo, subject: Subject, record: Record, data: bytes) -> None:
    staged = staged_change(repo, subject.amend)
    present = records_in(repo, staged)
    _refuse_second_answer(record, present)
    _, staged_tree = signed_trees(repo, staged)
    dropped = _superseded(repo, record, present, staged_tree)
    put_in_place(repo, record.path, data, dropped)


def _commit(
    repo: Repo, subject: Subject, record: Record, data: bytes, run: str
) -> None:
    """The user's staged and unstaged work stays out of it."""
    from gates.repo.own_commits import move_head
    from gates.review import branch_commit

    with branch_commit.lock_branch(repo):
        head = branch_commit.head_to_record_on(repo, record)
        present = records_in(repo, between(repo, record.base_commit, head.tree))
        _refuse_second_answer(record, present)
        strays = [path for path, found in present.items() if found is None]
        commit = branch_commit.build_commit(
            repo, head, record, data, strays, subject.trust.policy, run
        )
        # Strays leave git, but stay in the work tree: they may be someone's notes.
        index.stage(repo, dict.fromkeys(strays))
        put_in_place(repo, record.path, data)
        move_head(repo, commit, head.id, "gates: branch review")


def record_review(
    repo: Repo,
    subject: Subject,
    reviewer: Reviewer,
    report: Report,
    context: Context,
    key: keys.Key | None = None,
    run: str = "",
) -> Record:
    """Signs the record and stages it, or for a branch commits it.

    `run` is as in `branch_commit.build_commit`.
    """
    record = unsigned_record(repo, subject, reviewer, report, context)
    _require_plain_folders(repo, record.path)
    key = key or keys.my_key(repo, reviewer.kind, subject.trust.signers)
    data = serialise(record, keys.sign(key, reviewer.kind, payload(record)))
    if len(data) > SIZE_LIMIT:
        raise Undecided(
            f"The record would be over the limit of {SIZE_LIMIT // MB} MB. "
            "Split the change."
        )
    if record.branch:
        _commit(repo, subject, record, data, run)
    else:
        _stage(repo, subject, record, data)
    return record
