"""Sorting the files under `.reviews/` into reviews that count and files that do not."""

import contextlib
import enum
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.repo.git import GitError, Repo
from gates.repo.history import Written
from gates.repo.trees import REGULAR
from gates.system.cores import on_every_core
from gates.trust import sshsig
from gates.trust.record import SIZE_LIMIT, NewerFormat, Record, Signed, parse_record
from gates.trust.signers import NAMESPACES, Person, Signers, has_address

_MOST_READ_ONE_BY_ONE = 20  # More are worth a git process of their own.
_WORTH_A_THREAD = 100  # signatures


class Review(NamedTuple):
    """A record that a listed key signed, or a review on the code host."""

    record: Record
    person: Person | None  # None for an agent
    id: str
    commit: str = ""  # the first that added it, if any has

    @property
    def who(self) -> Person | str:
        return self.person or self.record.reviewer.name


class Cause(enum.Enum):
    """Why a file under `.reviews/` does not count."""

    STRAY = enum.auto()  # It is no record.
    NEWER_FORMAT = enum.auto()
    BAD_SIGNATURE = enum.auto()
    UNLISTED_KEY = enum.auto()
    REFUSED_LINE = enum.auto()  # The key is on a line that OpenSSH would refuse.
    SOMEONE_ELSES_KEY = enum.auto()
    WRONG_KIND_OF_KEY = enum.auto()
    EXPIRED_KEY = enum.auto()
    LANDED_BEFORE = enum.auto()
    COMMIT_IS_GONE = enum.auto()  # of a review on the code host


class Ignored(NamedTuple):
    path: str
    cause: Cause
    reviewer: str = ""
    complaint: str = ""  # the parser's


class Evidence(NamedTuple):
    reviews: tuple[Review, ...] = ()
    ignored: tuple[Ignored, ...] = ()


def without_answered(
    reviews: Iterable[Review], approvals: Iterable[Review]
) -> list[Review]:
    """Less each request that its own reviewer has answered in one of `approvals`."""
    answered: set[tuple[Person | str, str]] = set()
    for approval in approvals:
        for request_id in approval.record.answers:
            answered.add((approval.who, request_id))
    return [review for review in reviews if (review.who, review.id) not in answered]


def record_id(signed: Signed) -> str:
    """Of the signed text, since anyone can spell a signature another way."""
    return hashlib.sha256(signed.payload).hexdigest()[:32]


def signer_of(
    record: Record, key: bytes, signers: Signers, now: str
) -> Person | Cause | None:
    """Whom this key speaks for in this record: None for an agent, or why not."""
    listed = [signer for signer in signers.lines if signer.key == key]
    if not listed:
        is_refused = any(line.signer.key == key for line in signers.refused)
        return Cause.REFUSED_LINE if is_refused else Cause.UNLISTED_KEY
    listed = [signer for signer in listed if signer.signs_as(record.reviewer.kind)]
    if not listed:
        return Cause.WRONG_KIND_OF_KEY
    # A record's time is its signer's claim, so the key must also be good now.
    listed = [one for one in listed if one.valid_at(record.time) and one.valid_at(now)]
    if not listed:
        return Cause.EXPIRED_KEY
    if record.reviewer.kind == "agent":
        return None
    person = signers.person_of(listed[0])
    if not has_address(person, record.reviewer.name):
        return Cause.SOMEONE_ELSES_KEY
    return person


def _parsed(file: Written, data: bytes) -> Signed | Ignored:
    try:
        return parse_record(file.path, data)
    except NewerFormat:
        return Ignored(file.path, Cause.NEWER_FORMAT)
    except ValueError as error:
        return Ignored(file.path, Cause.STRAY, complaint=str(error))


def _good_signature(signed: Signed | Ignored) -> sshsig.Signature | None:
    if isinstance(signed, Ignored):
        return None
    try:
        signature = sshsig.parse_signature(signed.signature)
    except ValueError:
        return None
    return signature if sshsig.signs(signature, signed.payload) else None


class Opened(NamedTuple):
    """A file under `.reviews/`, before it is known whose keys count."""

    file: Written
    content: Signed | Ignored
    signature: sshsig.Signature | None  # if it is good


def open_texts(files: Sequence[Written], texts: Iterable[bytes]) -> list[Opened]:
    parsed = list(map(_parsed, files, texts))
    # Checking signatures is most of the time that a long range takes.
    signatures = on_every_core(_good_signature, parsed, _WORTH_A_THREAD)
    return list(map(Opened, files, parsed, signatures))


def open_records(repo: Repo, files: Sequence[Written]) -> list[Opened]:
    return open_texts(files, contents(repo, files))


def verify_record(opened: Opened, signers: Signers, now: str) -> Review | Ignored:
    file, signed, signature = opened
    if isinstance(signed, Ignored):
        return signed
    record = signed.record
    if signature is None:
        return Ignored(file.path, Cause.BAD_SIGNATURE, record.reviewer.name)
    if signature.namespace != NAMESPACES[record.reviewer.kind]:
        return Ignored(file.path, Cause.WRONG_KIND_OF_KEY, record.reviewer.name)
    signer = signer_of(record, signature.key, signers, now)
    if isinstance(signer, Cause):
        return Ignored(file.path, signer, record.reviewer.name)
    return Review(record, signer, record_id(signed), file.commit)


def contents(repo: Repo, files: Sequence[Written]) -> Iterator[bytes]:
    """Each file's bytes. A link or a submodule has none."""
    blobs = [file.entry.id for file in files if file.entry.mode in REGULAR]
    if len(blobs) > _MOST_READ_ONE_BY_ONE:
        objects = repo.read_many(blobs, SIZE_LIMIT)
    else:
        objects = (repo.read(blob, SIZE_LIMIT) for blob in blobs)
    with contextlib.closing(objects):
        for file in files:
            if file.entry.mode not in REGULAR:
                yield b""
            elif found := next(objects):
                yield found.data
            else:
                raise GitError(
                    "A record is missing from this clone. "
                    "Fetch it with: git fetch --refetch"
                )


def sorted_out(verified: Sequence[Review | Ignored]) -> Evidence:
    """A record that was added twice counts once, where it came first."""
    reviews: dict[str, Review] = {}
    for found in verified:
        if isinstance(found, Review):
            reviews.setdefault(found.id, found)
    ignored = dict.fromkeys(found for found in verified if isinstance(found, Ignored))
    return Evidence(tuple(reviews.values()), tuple(ignored))


def added_by(change: Change, commit: str = "") -> list[Written]:
    return [Written(commit, file.path, file.new) for file in change.records]


def records_in(repo: Repo, change: Change) -> dict[str, Record | None]:
    """What a change adds under `.reviews`, by path; None where it is not a record.

    Signatures are not checked.
    """
    files = added_by(change)
    found: dict[str, Record | None] = {}
    for file, data in zip(files, contents(repo, files), strict=True):
        parsed = _parsed(file, data)
        found[file.path] = parsed.record if isinstance(parsed, Signed) else None
    return found


def evidence_of(repo: Repo, change: Change, signers: Signers, now: str) -> Evidence:
    """The records that one change adds."""
    opened = open_records(repo, added_by(change))
    return sorted_out([verify_record(one, signers, now) for one in opened])
