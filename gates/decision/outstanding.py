"""What on a branch still needs a review, so that one review can cover all of it."""

from collections.abc import Iterator, Sequence

from gates.change.change import Change, between
from gates.decision.evidence import Evidence, Review
from gates.decision.landing import Landing, from_merge_base
from gates.decision.range_gate import judge, submit
from gates.decision.range_records import evidence_in
from gates.decision.requests import covered
from gates.decision.rules import Trigger, all_but_prose, by_name, in_scope, is_covered
from gates.decision.verdict import Verdict, check_rules
from gates.repo import bases, history, next_commit
from gates.repo.git import Repo
from gates.repo.trees import tree_of
from gates.system.errors import Undecided
from gates.trust.record import Record, Reviewer

_MOST_TRIED = 20  # ancestors; past them, the review starts at the merge base


def landing_with_staged(repo: Repo, staged: Change, amend: bool) -> Landing | None:
    """The branch as it would be after this commit. None where its base is unknown."""
    base = bases.base_of_head(repo)
    if base is None or staged.base_commit is None:
        return None
    try:
        tip = next_commit.rehearse(repo, staged.after, amend)
        landing = from_merge_base(repo, base.commit, tip)
    except Undecided:  # The clone is shallow, or the base's policy is broken.
        return None
    # A commit that adopts gates is judged by itself.
    return landing if landing.start not in (None, tip) else None


def check_with_staged(staged: Verdict, now: str, amend: bool) -> Verdict | None:
    """The rules that the staged change triggers, checked for the whole branch."""
    repo, tree = staged.submission.repo, staged.submission.tree
    landing = landing_with_staged(repo, staged.change, amend)
    if landing is None:
        return None
    submission = submit(repo, landing, evidence_in(repo, landing, now), tree=tree)
    return check_rules(submission, [result.trigger for result in staged.results])


def _by_the_branchs_rules(staged: Verdict, branch: Verdict) -> Verdict:
    """The staged change, under the unmet rules that only its branch triggers."""
    own = [result.rule for result in staged.results]
    wanted = [
        result.trigger
        for result in branch.unmet
        if result.rule not in own
        and any(in_scope(result.rule, file) for file in staged.files)
    ]
    return check_rules(staged.submission, wanted)


def judge_its_branch(
    staged: Verdict, now: str, amend: bool
) -> tuple[Landing | None, Verdict | None]:
    """What a review of the staged change must satisfy besides the commit gate."""
    repo, change = staged.submission.repo, staged.change
    landing = landing_with_staged(repo, change, amend)
    if landing is None:
        return None, None
    branch = judge(repo, landing, now)
    # A merge is reviewed as what it adds to git's own, which is all that it signs.
    if change.conflicts or change.before != tree_of(repo, change.base_commit):
        return None, _by_the_branchs_rules(staged, branch)
    return landing, branch


def _ancestors(landing: Landing, head: str, reviews: Sequence[Review]) -> Iterator[str]:
    """`head`, and then those that may end a chain, until the base was merged in."""
    commits = {commit.id: commit for commit in landing.commits}
    if landing.start is None:
        since_start = set(commits)
    else:
        since_start = history.descendants(landing.start, landing.commits)
    with_approvals = {review.commit for review in reviews if review.record.approved}
    ancestor: str | None = head
    while ancestor and ancestor in since_start:
        parents = commits[ancestor].parents
        if ancestor == head or ancestor in with_approvals or len(parents) > 1:
            yield ancestor
        ancestor = parents[0] if parents else None


def _is_approved_up_to(
    verdict: Verdict,
    landing: Landing,
    ancestor: str,
    wanted: Sequence[Trigger],
    for_agents: bool,
) -> bool:
    repo = verdict.submission.repo
    last = [commit.id for commit in landing.commits].index(ancestor)
    so_far = landing._replace(
        tip=ancestor,
        commits=landing.commits[: last + 1],
        change=between(repo, landing.start, tree_of(repo, ancestor)),
    )
    found = check_rules(submit(repo, so_far, verdict.submission.evidence), wanted)
    if for_agents:
        return not any(result.missing_agents for result in found.results)
    return not found.unmet


def _covers_the_requests(verdict: Verdict, change: Change) -> bool:
    """An approval ends a request only if it covers the request's files."""
    paths = {file.path for file in change.files}
    files = verdict.change.files
    return all(covered(request, files) <= paths for request in verdict.requests)


def _skips_unread_prose(verdict: Verdict, change: Change) -> bool:
    """Whether it starts after an edit of prose that has since stopped being prose."""
    policy = verdict.trust.policy
    starts = {file.path: file.old for file in change.files}
    for file in verdict.files:
        so_far = file.change._replace(new=starts.get(file.path, file.change.new))
        if so_far.new == so_far.old or is_covered(by_name(so_far, policy), policy):
            continue
        if is_covered(file, policy):
            return True
    return False


def outstanding_change(
    verdict: Verdict,
    landing: Landing,
    head: str,
    also: Sequence[Trigger],
    for_agents: bool,
) -> Change:
    """From the newest ancestor of `head` up to which all is approved, to the tip.

    `landing` is from the merge base, and `also` has rules to meet besides its own.
    """
    repo, after = verdict.submission.repo, landing.change.after
    wanted = [*(result.trigger for result in verdict.results), *also]
    if verdict.requests:  # The approval that ends one needs a chain, rule or no rule.
        agents = [
            one.record.reviewer.name for one in verdict.requests if not one.person
        ]
        wanted.append(Trigger(all_but_prose(agents or verdict.trust.policy.panel[:1])))
    for tried, ancestor in enumerate(_ancestors(landing, head, verdict.reviews)):
        if tried == _MOST_TRIED:
            break
        change = between(repo, ancestor, after)
        if _skips_unread_prose(verdict, change):
            continue
        if _covers_the_requests(verdict, change) and _is_approved_up_to(
            verdict, landing, ancestor, wanted, for_agents
        ):
            return change
    return landing.change


def _imagined_approval(change: Change) -> Review:
    record = Record(
        tree=change.after,
        base_tree=change.before,
        base_commit=change.base_commit,
        branch=True,
        files=change.files,
        reviewer=Reviewer("anyone", "person"),
        approved=True,
        spec="no-brief",
        quality="pass",
        summary="",
        findings=(),
        time="",
    )
    return Review(record, None, "")


def needs_base_merged(verdict: Verdict, landing: Landing) -> bool:
    """Whether even a review of the whole branch would not lead to what lands.

    That is so where the base made one of the same edits, or a rename crosses rules.
    """
    repo = verdict.submission.repo
    if landing.base is None or landing.conflicts:
        return bool(landing.conflicts)
    if len(history.merge_bases(repo, landing.base, landing.tip)) > 1:
        return True
    whole = from_merge_base(repo, landing.base, landing.tip).change
    if whole.files == verdict.change.files:
        return False
    review = _imagined_approval(whole)
    submission = submit(repo, landing, Evidence((review,)))
    scopes = [submission.scope(result.rule) for result in verdict.unmet]
    return any(submission.chain([review], scope).used is None for scope in scopes)
