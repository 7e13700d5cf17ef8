"""Sorting the files that a change adds under `.reviews/` into reviews that count and files that do not."""

from collections.abc import Iterable
from typing import NamedTuple

from gates.change.change import Change
from gates.repo.git import Repo
from gates.repo.trees import REGULAR, FileChange
from gates.trust import sshsig
from gates.trust.record import SIZE_LIMIT, Record, Signed, parse_record
from gates.trust.signers import NAMESPACES, SIGNERS_PATH, Person, Signers, has_address

STRAY = "not a record"


class Review(NamedTuple):
    """A record that a listed key signed."""

    record: Record
    person: Person | None  # None for an agent

    @property
    def who(self) -> Person | str:
        return self.person or self.record.reviewer.name


class Problem(NamedTuple):
    cause: str
    detail: str


class Evidence(NamedTuple):
    reviews: tuple[Review, ...] = ()  # oldest first
    ignored: tuple[tuple[str, Problem], ...] = ()  # by path


def _verify(signed: Signed, signers: Signers, moment: str) -> Review | Problem:
    record = signed.record
    name, kind = record.reviewer[:2]
    try:
        signature = sshsig.parse_signature(signed.signature)
    except ValueError:
        signature = None
    if signature is None or not sshsig.signs(signature, signed.payload):
        return Problem(
            "bad signature", f"the record of {name} was edited after it was signed"
        )
    listed = [signer for signer in signers.lines if signer.key == signature.key]
    if not listed:
        return Problem(
            "unknown key",
            f"{name} signed with a key that the base's {SIGNERS_PATH} does not list",
        )
    listed = [
        signer
        for signer in listed
        if signer.signs_as(kind) and signature.namespace == NAMESPACES[kind]
    ]
    if not listed:
        wanted = (
            "an agent key cannot sign as a person"
            if kind == "person"
            else "a person key cannot sign for an agent"
        )
        return Problem(
            "wrong key",
            f"{name} signed with a key that is not listed for {NAMESPACES[kind]}: {wanted}",
        )
    # A record's time is its signer's claim, so the key must also be good when the record is judged.
    listed = [
        signer
        for signer in listed
        if signer.valid_at(record.time) and signer.valid_at(moment)
    ]
    if not listed:
        return Problem(
            "expired key",
            f"{name} signed with a key that is outside its valid-after and valid-before",
        )
    if kind == "agent":
        return Review(record, None)
    person = signers.person_of(listed[0])
    if not has_address(person, name):
        return Problem(
            "unknown key", f"the key that signed as {name} is listed for someone else"
        )
    return Review(record, person)


def weigh(
    files: Iterable[tuple[str, bytes]], signers: Signers, moment: str
) -> Evidence:
    """`moment` is when the keys must be valid."""
    reviews, ignored = [], []
    for path, data in files:
        try:
            found = _verify(parse_record(path, data), signers, moment)
        except ValueError as error:
            found = Problem(STRAY, f"{path} does not belong under .reviews/: {error}")
        if isinstance(found, Review):
            reviews.append(found)
        else:
            ignored.append((path, found))
    return Evidence(
        tuple(sorted(reviews, key=lambda review: review.record.time)), tuple(ignored)
    )


def may_be_record(file: FileChange) -> bool:
    return file.new.mode in REGULAR


def evidence_of(repo: Repo, change: Change, signers: Signers, moment: str) -> Evidence:
    return weigh(
        (
            (f.path, repo.blob(f.new.id, SIZE_LIMIT) if may_be_record(f) else b"")
            for f in change.records
        ),
        signers,
        moment,
    )
