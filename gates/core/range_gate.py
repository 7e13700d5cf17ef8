"""The push and CI gate: the decision, applied to every commit of a range."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gates.core import events
from gates.core.change import Change
from gates.core.commit_gate import clone_setting, last_policy_commit
from gates.core.commits import changes_of, require_whole
from gates.core.decision import Case, Standing, blocks_at, open_requests, standing
from gates.core.evidence import STRAY, Evidence, Problem, Review, may_be_record, weigh
from gates.core.matching import Matcher
from gates.core.needs import PROTECTED, Touched, all_rules, touched, triggering
from gates.core.policy import POLICY_PATH, Rule
from gates.core.spans import spanned
from gates.core.terminal import progress
from gates.core.trust import Trust, has_policy, trust_at, trust_between
from gates.repo import history
from gates.repo.git import GitError, Repo
from gates.repo.history import Logged

_LONG_RANGE = 2000  # commits; shorter ones are done before a progress bar could be read


class Judged(NamedTuple):
    commit: Logged
    trust: Trust
    case: Case
    files: list[Touched]
    ignored: tuple[tuple[str, Problem], ...]


class Gap(NamedTuple):
    """A rule that is not met: by one commit, or by several that trigger it only together."""

    commits: tuple[Judged, ...]
    standing: Standing


class Verdict(NamedTuple):
    judged: list[Judged]
    gaps: list[Gap]  # those that block at this door
    waiting: list[Gap]
    strays: list[tuple[Judged, Problem]]
    requests: list[Review]  # open requests for changes
    passed: bool


def _evidence(
    repo: Repo, changes: Sequence[Change], trusts: Sequence[Trust], moments: Sequence[str]
) -> Iterator[Evidence]:
    blobs = repo.read_many([file.new.id for change in changes for file in change.records if may_be_record(file)])

    def next_blob() -> bytes:
        if (found := next(blobs)) is None:
            raise GitError("A record is missing from this clone. Fetch it with: git fetch --refetch")
        return found.data

    with contextlib.closing(blobs):
        for change, trust, moment in zip(changes, trusts, moments, strict=True):
            yield weigh(
                [(f.path, next_blob() if may_be_record(f) else b"") for f in change.records], trust.signers, moment
            )


def gather(
    repo: Repo,
    commits: Sequence[Logged],
    trust_of: Callable[[Logged], Trust],
    moment: str | None,
    guarded: bool = False,
) -> list[Judged]:
    """Each commit's case. Keys must be valid at `moment`; with none, at each commit's own time."""
    judged = []
    with progress("Reading commits", len(commits), len(commits) >= _LONG_RANGE) as advance:
        changes, trusts = changes_of(repo, commits), [trust_of(commit) for commit in commits]
        evidence = _evidence(repo, changes, trusts, [moment or events.timestamp(commit.time) for commit in commits])
        for commit, change, trust, found in zip(commits, changes, trusts, evidence, strict=True):
            case = Case(change, commit.author, trust.signers, found.reviews)
            judged.append(Judged(commit, trust, case, touched(repo, change, trust.policy, guarded), found.ignored))
            advance()
    return judged


def with_spans(
    repo: Repo, matcher: Matcher, judged: Sequence[Judged], whole_range: Sequence[Logged], confined: bool
) -> list[Judged]:
    """Adds to each case the later branch reviews that span it."""
    commits = {commit.id: commit for commit in whole_range}
    spanning: dict[str, list[Review]] = {}
    for one in judged:
        for review in one.case.reviews:
            squashed = review.record.files and review.record.files == one.case.change.files
            if review.record.branch and not squashed:
                for commit in spanned(repo, matcher, review.record, one.commit, commits, confined):
                    spanning.setdefault(commit, []).append(review)
    return [one._replace(case=one.case._replace(spanning=tuple(spanning.get(one.commit.id, ())))) for one in judged]


def _since_adoption(repo: Repo, commits: Sequence[Logged]) -> list[Logged]:
    """The commit that adds the policy and all that descend from it."""
    adopted: dict[str, Logged] = {}
    for commit in commits:
        if any(parent in adopted for parent in commit.parents) or has_policy(repo, commit.tree):
            adopted[commit.id] = commit
    return list(adopted.values())


def _gaps(matcher: Matcher, judged: Sequence[Judged], rule: Rule) -> Iterator[Gap]:
    lacking = []
    for one in judged:
        triggered = triggering(rule, one.files)
        if not triggered and rule.when == PROTECTED:
            continue
        found = standing(matcher, rule, one.case)
        if not found.met:
            if triggered:
                yield Gap((one,), found)
            else:
                lacking.append((one, found))
    # Code in one commit and its tests in the next.
    if together := set(triggering(rule, [file for one, _ in lacking for file in one.files])):
        parts = [(one, found) for one, found in lacking if together.intersection(one.files)]
        agents = tuple(name for name in rule.agents if any(name in found.missing_agents for _, found in parts))
        people = max(found.missing_people for _, found in parts)
        yield Gap(tuple(one for one, _ in parts), Standing(rule, (), agents, people))


def _strays(repo: Repo, judged: Sequence[Judged], tip: str) -> Iterator[tuple[Judged, Problem]]:
    """A file that is no record is a fault for as long as the tip still has it."""
    for one in judged:
        added = {file.path: file.new.id for file in one.case.change.records}
        for path, problem in one.ignored:
            if problem.cause == STRAY and added[path] in repo.text(
                "ls-tree", "--full-tree", tip, "--", f":(literal){path}"
            ):
                yield one, problem


def verify_range(repo: Repo, base: str | None, tip: str, door: str = "ci", matcher: Matcher | None = None) -> Verdict:
    """`base` and `tip` are commit ids. `door` is "ci", "push", or "merge" for a push to the default branch."""
    matcher = matcher or Matcher(repo)
    commits = history.commits(repo, tip, base)
    require_whole(repo, (commit.id for commit in commits))
    trust, adopted = trust_between(repo, base, tip), has_policy(repo, base)
    gated = _since_adoption(repo, commits) if trust.adopted and not adopted else commits
    judged = with_spans(repo, matcher, gather(repo, gated, lambda _: trust, events.now(), adopted), commits, True)
    if any(file.kind == PROTECTED or file.path == POLICY_PATH for one in judged for file in one.files):
        trust_at(repo, tip)  # Raises, so that a policy which does not parse never lands.
        policy_commit = last_policy_commit(repo, base) if adopted else None
        judged = [one._replace(case=one.case._replace(policy_commit=policy_commit)) for one in judged]
    gaps = [gap for rule in all_rules(trust.policy) for gap in _gaps(matcher, judged, rule)]
    setting = clone_setting(repo) if gaps and door == "push" else "commit"
    due = [gap for gap in gaps if door != "push" or blocks_at(door, gap.standing.rule, setting)]
    waiting = [gap for gap in gaps if door == "push" and not blocks_at(door, gap.standing.rule, setting)]
    strays = list(_strays(repo, judged, tip))
    requests = open_requests([review for one in judged for review in one.case.reviews])
    return Verdict(judged, due, waiting, strays, requests, not (due or strays or (requests and door == "ci")))
