"""A person's review: who signs, whom they dismiss, and the signing itself."""

from collections.abc import Sequence

from gates.repo import next_commit
from gates.repo.git import Repo
from gates.review import effect
from gates.review.recording import Context, record_review, unsigned_record
from gates.review.report import Report
from gates.review.same_change import close_rounds
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts
from gates.system.errors import Refused, UsageError
from gates.system.text import plain, some
from gates.trust import keys
from gates.trust.record import Record, Reviewer
from gates.trust.signers import Signers, has_address


def person_with(repo: Repo, signers: Signers, key: keys.Key, own_key: bool) -> Reviewer:
    """The key says who signs, which need not be whoever owns the clone."""
    lines = [line for line in signers.lines if line.key == key.public]
    listed = [line for line in lines if line.signs_as("person")]
    if not listed:
        return Reviewer(keys.my_address(repo), "person")
    address = next_commit.author(repo, amend=False)
    if has_address(signers.person_of(listed[0]), address):
        return Reviewer(address, "person")
    reviewer = Reviewer(listed[0].addresses[0], "person")
    if own_key and not any(has_address(person, address) for person in signers.people):
        # Or else to commit under it would make the author their own colleague.
        return reviewer._replace(alias=address.lower())
    return reviewer


def dismissed(verdicts: Verdicts, typed: Sequence[str]) -> tuple[str, ...]:
    """Raises unless each address has a request for changes that stands."""
    requests = [request for request in verdicts.requests if request.person]
    addresses = tuple(dict.fromkeys(address.strip().lower() for address in typed))
    for address in addresses:
        if any(
            has_address(request.person or frozenset(), address) for request in requests
        ):
            continue
        names = sorted({request.record.reviewer.name for request in requests})
        hint = f"There is one by {some(names)}." if names else "Leave out --dismiss."
        raise UsageError(
            f"No request for changes by a person {plain(address)} stands. {hint}"
        )
    return addresses


def sign_as_person(
    repo: Repo,
    subject: Subject,
    reviewer: Reviewer,
    report: Report,
    context: Context,
    key: keys.Key,
) -> Record:
    if context.dismisses:
        unsigned = unsigned_record(repo, subject, reviewer, report, context)
        if left := effect.undismissed(repo, subject, unsigned, key.public):
            raise Refused(
                f"Nothing was signed: this would not end the request of {some(left)}. "
                "Only a person with a listed key who is not an author can dismiss one, "
                "with an approval of the files that it is about. Ask such a colleague "
                "to run this, with --branch."
            )
    record = record_review(repo, subject, reviewer, report, context, key)
    if record.approved:
        close_rounds(repo, subject)
    return record
