"""Sorting the files under `.reviews/` into reviews that count and files that do not."""

import contextlib
import enum
import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.repo.git import GitError, Repo
from gates.repo.history import Written
from gates.repo.trees import REGULAR
from gates.trust import sshsig
from gates.trust.record import SIZE_LIMIT, NewerFormat, Record, Signed, parse_record
from gates.trust.signers import NAMESPACES, Person, Signers, has_address

_MOST_READ_ONE_BY_ONE = 20  # More are worth a git process of their own.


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


def _verified_signer(
    signed: Signed, signers: Signers, now: str
) -> Person | Cause | None:
    try:
        signature = sshsig.parse_signature(signed.signature)
    except ValueError:
        return Cause.BAD_SIGNATURE
    if not sshsig.signs(signature, signed.payload):
        return Cause.BAD_SIGNATURE
    if signature.namespace != NAMESPACES[signed.record.reviewer.kind]:
        return Cause.WRONG_KIND_OF_KEY
    return signer_of(signed.record, signature.key, signers, now)


def verify_record(
    file: Written, data: bytes, signers: Signers, now: str
) -> Review | Ignored:
    try:
        signed = parse_record(file.path, data)
    except NewerFormat:
        return Ignored(file.path, Cause.NEWER_FORMAT)
    except ValueError as error:
        return Ignored(file.path, Cause.STRAY, complaint=str(error))
    signer = _verified_signer(signed, signers, now)
    if isinstance(signer, Cause):
        return Ignored(file.path, signer, signed.record.reviewer.name)
    return Review(signed.record, signer, record_id(signed), file.commit)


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


def evidence_of(repo: Repo, change: Change, signers: Signers, now: str) -> Evidence:
    """The records that one change adds."""
    files = added_by(change)
    pairs = zip(files, contents(repo, files), strict=True)
    return sorted_out([verify_record(*pair, signers, now) for pair in pairs])
