"""The commit gate: the decision, applied to the index."""

import os
from typing import NamedTuple

from gates.change.change import Change, signed_trees, staged_change
from gates.decision.evidence import STRAY, Evidence, Review, evidence_of
from gates.decision.matching import Matcher
from gates.decision.rules import PROTECTED, Touched, all_rules, touched, triggering
from gates.decision.standing import Case, Standing, blocks_at, open_requests, standing
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import address, known_commit
from gates.system import events
from gates.system.errors import Undecided
from gates.system.text import plain
from gates.trust.lookup import FOLDER, Trust, trust_at, trust_for
from gates.trust.policy import STAGES

# While one of these is in the git directory, git is moving commits that exist, and their reviews may be carried.
_MOVING = (
    "CHERRY_PICK_HEAD",
    "MERGE_MSG",
    "SQUASH_MSG",
    "rebase-merge",
    "rebase-apply",
)


class Checked(NamedTuple):
    passed: bool
    case: Case
    trust: Trust
    files: list[Touched]
    evidence: Evidence
    standings: list[Standing]  # of the rules that the change triggers
    due: list[Standing]
    requests: list[Review]
    objections: list[Review]
    setting: str
    amend: bool

    @property
    def is_silent(self) -> bool:
        """Whether there is nothing to explain, not even a notice."""
        return (
            self.passed
            and not self.requests
            and all(found.met for found in self.standings)
        )


def clone_setting(repo: Repo) -> str:
    value = (repo.config("gates.enforce") or STAGES[0]).lower()
    if value not in STAGES:
        raise Undecided(
            f"gates.enforce is {plain(value)}. Set it to commit, push or merge: git config gates.enforce merge"
        )
    return value


def last_policy_commit(repo: Repo, base: str | None) -> str | None:
    return next(iter(history.touching(repo, base, FOLDER, 1)), None) if base else None


def author_of_next_commit(repo: Repo, amend: bool) -> str:
    if "GIT_AUTHOR_EMAIL" in repo.env:  # git sets it for hooks
        return repo.env["GIT_AUTHOR_EMAIL"]
    if amend:
        return known_commit(repo, "HEAD").author
    return address(os.fsdecode(repo.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128))))


def _case(
    repo: Repo,
    change: Change,
    trust: Trust,
    evidence: Evidence,
    protected: bool,
    amend: bool,
) -> Case:
    case = Case(change, "", trust.signers, evidence.reviews)
    if not evidence.reviews:
        return case
    if not amend and not any(
        os.path.exists(os.path.join(repo.git_dir, name)) for name in _MOVING
    ):
        case = case._replace(tree=signed_trees(repo, change)[1])
    if any(review.person for review in evidence.reviews):
        policy_commit = (
            last_policy_commit(repo, change.base_commit) if protected else None
        )
        case = case._replace(
            author=author_of_next_commit(repo, amend), policy_commit=policy_commit
        )
    return case


def check_staged(repo: Repo, amend: bool = False) -> Checked:
    change = staged_change(repo, amend)
    trust = trust_for(repo, change)
    files = touched(repo, change, trust.policy)
    protected = any(file.kind == PROTECTED for file in files)
    if protected:
        trust_at(
            repo, change.after
        )  # Raises, so that a policy which does not parse is never committed.
    evidence = evidence_of(repo, change, trust.signers, events.now())
    case, matcher = (
        _case(repo, change, trust, evidence, protected, amend),
        Matcher(repo),
    )
    standings = [
        standing(matcher, rule, case)
        for rule in all_rules(trust.policy)
        if triggering(rule, files)
    ]
    unmet = [found for found in standings if not found.met]
    requests = open_requests(evidence.reviews)
    strays = any(problem.cause == STRAY for _, problem in evidence.ignored)
    setting = clone_setting(repo) if unmet or requests or strays else STAGES[0]
    due = [found for found in unmet if blocks_at("commit", found.rule, setting)]
    objections = [review for review in requests if review.record.files == change.files]
    passed = not (due or objections or strays)
    return Checked(
        passed,
        case,
        trust,
        files,
        evidence,
        standings,
        due,
        requests,
        objections,
        setting,
        amend,
    )
