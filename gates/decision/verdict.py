"""The decision, which the commit gate, the push gate and CI all read.

If a change triggers a rule, every file in that rule's scope must hold exactly what its
reviewers approved, and no request for changes may stand.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.decision.approvals import Approval, RuleResult, check_rule
from gates.decision.authors import Authors
from gates.decision.evidence import Cause, Ignored, Review
from gates.decision.requests import Ended, settle_requests
from gates.decision.rules import ChangedFile, Trigger, triggers
from gates.decision.submission import Submission
from gates.system.errors import Undecided
from gates.system.text import plain
from gates.trust.lookup import Trust, trust_at
from gates.trust.signers import newly_refused


class Verdict(NamedTuple):
    submission: Submission
    results: list[RuleResult]  # of the rules that the change triggers
    requests: list[Review]  # the requests for changes that stand
    ended: list[Ended]

    @property
    def passed(self) -> bool:
        return not (self.unmet or self.requests or self.strays)

    @property
    def change(self) -> Change:
        return self.submission.change

    @property
    def trust(self) -> Trust:
        return self.submission.trust

    @property
    def files(self) -> Sequence[ChangedFile]:
        return self.submission.files

    @property
    def reviews(self) -> Sequence[Review]:
        """Those whose signatures are good, in the order of their commits."""
        return self.submission.evidence.reviews

    @property
    def ignored(self) -> Sequence[Ignored]:
        return self.submission.evidence.ignored

    @property
    def strays(self) -> list[Ignored]:
        return [file for file in self.ignored if file.cause is Cause.STRAY]

    @property
    def unmet(self) -> list[RuleResult]:
        return [result for result in self.results if not result.met]

    @property
    def counted(self) -> list[Approval]:
        counted = (approval for result in self.results for approval in result.counted)
        return list({approval.review.id: approval for approval in counted}.values())

    @property
    def unread(self) -> list[ChangedFile]:
        """The files that no rule covers, and that no reviewer saw as they are."""
        covered = {path for result in self.results for path in result.scope}
        outside = [file for file in self.files if file.path not in covered]
        read = [review.record for review in self.reviews] if outside else []
        seen = {
            (file.path, file.new)
            for record in read
            if record.approved
            for file in record.files
        }
        return [file for file in outside if (file.path, file.change.new) not in seen]


def check_rules(submission: Submission, wanted: Sequence[Trigger]) -> Verdict:
    authors = Authors(submission)
    results = [check_rule(submission, authors, trigger) for trigger in wanted]
    return Verdict(submission, results, *settle_requests(submission, authors))


def _require_sound_setup(submission: Submission) -> None:
    """A policy or a signer's line that does not parse must never land."""
    new = trust_at(submission.repo, submission.change.after)
    refused = list(newly_refused(submission.trust.signers, new.signers))
    if refused:
        raise Undecided(refused[0].described())


def decide(submission: Submission) -> Verdict:
    """Raises Undecided where a verdict would be a guess."""
    repo, files = submission.repo, submission.files
    for file in submission.evidence.ignored:
        if file.cause is Cause.NEWER_FORMAT:
            raise Undecided(
                f"{plain(file.path)} is a record in a newer format, so this gates "
                "cannot judge the change. To go on, upgrade gates."
            )
    if any(file.is_setup for file in files):
        _require_sound_setup(submission)
    return check_rules(submission, triggers(repo, files, submission.trust.policy))
