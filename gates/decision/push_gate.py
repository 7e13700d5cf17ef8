"""The decision, applied to one ref of a push."""

from typing import NamedTuple

from gates.change.change import between
from gates.decision.approvals import RuleResult
from gates.decision.authors import Authors
from gates.decision.evidence import Cause
from gates.decision.landing import Landing, as_pushed, pull_request
from gates.decision.outstanding import needs_base_merged
from gates.decision.range_gate import judge
from gates.decision.rules import all_but_prose
from gates.decision.stages import PUSH, blocks_at, clone_setting
from gates.decision.verdict import Verdict
from gates.repo import bases, history, releases, remotes
from gates.repo.git import Repo
from gates.repo.pushes import PushedRef
from gates.repo.remotes import Base
from gates.repo.trees import known_commit, read_commit, tree_of
from gates.trust.lookup import Trust, has_policy


class PushVerdict(NamedTuple):
    ref: PushedRef
    base: Base | None
    landing: Landing
    verdict: Verdict
    to_default: bool
    due: list[RuleResult]  # the rules that are not met, and do not wait for CI

    @property
    def passed(self) -> bool:
        """A request for changes does not stop a branch, or it could never be sent."""
        if self.to_default:
            return self.verdict.passed
        return not (self.due or self.verdict.strays)


def _remote_tip(repo: Repo, ref: PushedRef, tip: str, own: Base | None) -> Base | None:
    """What a push to the default branch replaces."""
    if own and ref.remote_tip:
        own = own._replace(commit=known_commit(repo, ref.remote_tip).id)
    upstream = remotes.or_upstream(repo, own)
    if upstream is None or upstream == own:
        return own
    # What a fork takes from its upstream was judged there.
    taken = history.merge_base(repo, upstream.commit, tip)
    if taken and (own is None or history.is_ancestor(repo, own.commit, taken)):
        return upstream._replace(commit=taken)
    return own


def _sends_only_records(repo: Repo, remote: str, ref: PushedRef, tip: str) -> bool:
    sent = read_commit(repo, ref.remote_tip or f"refs/remotes/{remote}/{ref.branch}")
    return sent is not None and not between(repo, sent.id, tree_of(repo, tip)).files


def _a_colleague_waits(verdict: Verdict) -> bool:
    """They asked for changes, so they must be sent the fix before they approve."""
    authors = Authors(verdict.submission)
    scope = verdict.submission.scope(all_but_prose())
    people = [request.person for request in verdict.requests if request.person]
    return not all(authors.wrote(person, scope) for person in people)


def _due_on_a_branch(repo: Repo, verdict: Verdict) -> list[RuleResult]:
    if not verdict.unmet or _a_colleague_waits(verdict):
        return []
    setting = clone_setting(repo)
    return [one for one in verdict.unmet if blocks_at(PUSH, one.rule, setting)]


def _to_a_branch(
    repo: Repo,
    remote: str,
    ref: PushedRef,
    base: Base | None,
    now: str,
    trust: Trust | None = None,
) -> PushVerdict:
    """By the base's own policy and signers, unless `trust` is given."""
    tip = known_commit(repo, ref.tip).id
    landing = pull_request(repo, base.commit if base else None, tip)
    landing = landing._replace(trust=trust or landing.trust)
    verdict = judge(repo, landing, now, replaced=ref.branch)
    due = _due_on_a_branch(repo, verdict)
    if due and _sends_only_records(repo, remote, ref, tip):
        due = []
    return PushVerdict(ref, base, landing, verdict, False, due)


def _brings_the_default_to_a_release(
    repo: Repo, push: PushVerdict, default: Base
) -> bool:
    if push.base is None or not releases.is_a_release(push.base.branch):
        return False
    taken = history.merge_base(repo, default.commit, push.landing.tip)
    return any(commit.id == taken for commit in push.landing.commits)


def _repeats_its_base(repo: Repo, push: PushVerdict, fork: str) -> bool:
    landing, verdict = push.landing, push.verdict
    if any(file.cause is Cause.LANDED_BEFORE for file in verdict.ignored):
        return True
    if landing.conflicts:
        return False
    own_files = between(repo, fork, tree_of(repo, landing.tip)).files
    loses_a_file = len(landing.change.files) < len(own_files)
    return loses_a_file or needs_base_merged(verdict, landing)


def _base_of_a_backport(repo: Repo, push: PushVerdict) -> Base | None:
    """Up to its first own commit, a release looks like the default branch's past."""
    if push.base is None or releases.is_a_release(push.base.branch):
        return None
    fork = history.merge_base(repo, push.base.commit, push.landing.tip)
    if fork is None or fork == push.base.commit or not has_policy(repo, fork):
        return None
    release = releases.cut_at(repo, fork, push.base)
    return release if release and _repeats_its_base(repo, push, fork) else None


def _to_its_own_base(
    repo: Repo, remote: str, ref: PushedRef, default: Base | None, now: str
) -> PushVerdict:
    """The branch that it forked from, or the release that it is a backport to."""
    tip = known_commit(repo, ref.tip).id
    base = bases.forked_from(repo, tip, ref.branch, default)
    push = _to_a_branch(repo, remote, ref, base, now)
    if release := _base_of_a_backport(repo, push):
        return _to_a_branch(repo, remote, ref, release, now)
    if push.due and default and _brings_the_default_to_a_release(repo, push, default):
        # That part was judged there. The rest must still meet the release's policy.
        rest = _to_a_branch(repo, remote, ref, default, now, push.landing.trust)
        return rest if rest.passed else push
    return push


def judge_push(repo: Repo, remote: str, ref: PushedRef, now: str) -> PushVerdict | None:
    """None for a tag of something that is no commit."""
    commit = read_commit(repo, ref.tip)
    if commit is None:
        return None
    tip = commit.id
    own = remotes.fetched_default(repo, remote) or remotes.ask_for_default(repo, remote)
    if ref.branch in ([own.branch] if own else remotes.USUAL_DEFAULTS):
        base = _remote_tip(repo, ref, tip, own)
        landing = as_pushed(repo, base.commit if base else None, tip)
        verdict = judge(repo, landing, now, replaced=ref.branch)
        return PushVerdict(ref, base, landing, verdict, True, verdict.unmet)
    return _to_its_own_base(repo, remote, ref, remotes.or_upstream(repo, own), now)


def destination_of_head(repo: Repo, now: str) -> Base | None:
    """The release branch that it is meant for, or else the default branch."""
    default, branch = remotes.known_base(repo), remotes.current_branch(repo)
    remote = remotes.my_remote(repo)
    if not (default and remote) or branch == default.branch:
        return default
    known = releases.fetched(repo)
    if not known:  # That spares judging the branch twice.
        return default
    head = known_commit(repo, "HEAD").id
    named = releases.named_by(repo, branch) if branch else None
    if release := named or releases.meant_for(repo, head, branch, default, known):
        return release
    ref = PushedRef("HEAD", head, f"refs/heads/{branch}" if branch else "HEAD")
    on_default = _to_a_branch(repo, remote, ref, default, now)
    return _base_of_a_backport(repo, on_default) or default


def paths_that_would_block(repo: Repo, head: str, now: str) -> list[str]:
    """If the current branch were pushed. It asks no remote."""
    base = bases.base_of_head(repo)
    if base is None or remotes.is_published(repo, head):
        return []
    verdict = judge(repo, pull_request(repo, base.commit, head), now)
    due = _due_on_a_branch(repo, verdict)
    paths = [path for result in due for path in result.unapproved or result.scope]
    return sorted({*paths, *(file.path for file in verdict.strays)})
