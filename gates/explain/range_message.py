"""What the push and CI gate says: what it judged, or what nobody approved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.decision.approvals import Approval, Role, RuleResult
from gates.decision.evidence import Cause
from gates.decision.verdict import Verdict
from gates.explain import causes
from gates.explain.causes import Problem
from gates.repo import history
from gates.repo.history import Logged
from gates.system.text import count, plain, some
from gates.trust.lookup import has_policy

_PATHS_SHOWN = 20


class Objection(NamedTuple):
    """One reason why a range is refused."""

    title: str
    problems: list[Problem]
    paths: tuple[str, ...] = ()  # the files that nobody approved
    commits: tuple[str, ...] = ()  # the last to change those


def reviewer_label(approval: Approval) -> str:
    name = approval.review.record.reviewer.name
    if approval.role in (Role.AGENT, Role.PERSON):
        return name
    return f"{name} ({approval.role})"


def approvers(verdict: Verdict) -> dict[str, list[str]]:
    """For each file that a rule covers, those whose approvals lead to it."""
    covered = {path for result in verdict.results for path in result.scope}
    by_path: dict[str, dict[str, None]] = {path: {} for path in sorted(covered)}
    everyone: dict[str, None] = {}
    for approval in verdict.counted:
        label = reviewer_label(approval)
        everyone[label] = None
        for file in approval.review.record.files:
            by_path.get(file.path, {})[label] = None
    # A file that the base has renamed since was approved under another name.
    return {path: sorted(names or everyone) for path, names in by_path.items()}


def passed_lines(verdict: Verdict, base: str | None) -> list[str]:
    """What was judged, and against which base."""
    on_base = f" on {plain(base)}" if base else ""
    submission = verdict.submission
    adopts = verdict.trust.adopted and not has_policy(submission.repo, submission.base)
    if adopts and not verdict.files:
        return ["gates: this adopts gates. What it holds up to then is not judged."]
    if not verdict.files:
        return [f"gates: nothing lands{on_base}, so nothing needs a review."]
    files = count(len(verdict.files), "file")
    outcome = "has the reviews that it needs" if verdict.results else "needs no review"
    lines = [f"gates: passed. What lands{on_base} {outcome} ({files})."]
    groups: dict[str, list[str]] = {}
    for path, names in approvers(verdict).items():
        groups.setdefault(some(names, 8), []).append(path)
    lines += [
        f"  approved by {names}: {some(paths)}" for names, paths in groups.items()
    ]
    unread = verdict.unread
    if prose := [file.path for file in unread if file.is_prose]:
        lines.append(f"  prose that nobody read: {some(prose)}")
    if others := [file.path for file in unread if not file.is_prose]:
        lines.append(f"  not reviewed, as no rule asks for it: {some(others)}")
    return lines


def _last_to_change(verdict: Verdict, paths: Sequence[str]) -> dict[str, Logged]:
    submission = verdict.submission
    commits = {commit.id: commit for commit in submission.commits}
    written = history.written(submission.repo, commits, paths) if paths else []
    return {file.path: commits[file.commit] for file in written}


def _unmet(verdict: Verdict, result: RuleResult) -> Objection:
    paths = result.unapproved or result.scope
    last = _last_to_change(verdict, paths[:_PATHS_SHOWN])
    items = []
    for path in paths:
        commit = last.get(path)
        where = f' ({commit.id[:10]} "{commit.subject[:60]}")' if commit else ""
        items.append(f"{path}{where}")
    unapproved = Problem(
        "not approved", count(len(paths), "file"), causes.shortened(items, _PATHS_SHOWN)
    )
    ignored = [file for file in verdict.ignored if file.cause is not Cause.STRAY]
    problems = [unapproved, *map(causes.why_ignored, ignored)]
    problems += causes.why_unmet(verdict, result)
    title = causes.trigger_line(result.trigger)
    commits = dict.fromkeys(commit.id for commit in last.values())
    return Objection(title, list(dict.fromkeys(problems)), paths, tuple(commits))


def objections(verdict: Verdict, due: Sequence[RuleResult]) -> Iterator[Objection]:
    """`due` are the unmet rules that block here."""
    if verdict.requests:
        title = "A request for changes stands."
        yield Objection(title, causes.rejections(verdict.requests))
    for result in due:
        yield _unmet(verdict, result)
    if verdict.strays:
        problems = [causes.why_ignored(file) for file in verdict.strays]
        yield Objection("It adds something other than records to .reviews/.", problems)


def blocked_lines(headline: str, found: Sequence[Objection]) -> list[str]:
    lines = [f"{headline}: {count(len(found), 'problem')}.", ""]
    for objection in found:
        lines.append(f"  {plain(objection.title)}")
        lines += causes.problem_lines(objection.problems, "    ")
    return [*lines, ""]
