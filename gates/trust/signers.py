"""`.gates/allowed_signers`, in OpenSSH's format: which keys speak for whom."""

import functools
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from gates.system.errors import Undecided
from gates.system.events import timestamp
from gates.system.files import decode
from gates.system.text import plain
from gates.trust import sshsig
from gates.trust.openssh_rules import why_refused

SIGNERS_PATH = ".gates/allowed_signers"
NAMESPACES = {"person": "gates-person", "agent": "gates-agent"}

# All the addresses of one person, in lower case.
Person = frozenset[str]
# An address or a key.
_Mark = str | bytes


class Signer(NamedTuple):
    line: int
    addresses: tuple[str, ...]
    key: bytes
    namespaces: tuple[str, ...] = ("*",)
    valid_after: str = ""  # UTC, as in a record's time, so that they compare as text
    valid_before: str = "9999"

    @property
    def content(self) -> "Signer":
        """What the line says, wherever it stands."""
        return self._replace(line=0)

    def signs_as(self, kind: str) -> bool:
        return fits(NAMESPACES[kind], self.namespaces)

    def valid_at(self, moment: str) -> bool:
        return self.valid_after <= moment[:19] <= self.valid_before


class RefusedLine(NamedTuple):
    """A line that can be read, but that OpenSSH refuses. Its key is not trusted."""

    signer: Signer
    reason: str

    def described(self, name: str = SIGNERS_PATH) -> str:
        return f"{name}, line {self.signer.line}: OpenSSH refuses it: {self.reason}"


class Signers(NamedTuple):
    lines: tuple[Signer, ...] = ()  # the trusted ones
    # Also those on refused lines: a slip there must not let an author approve alone.
    people: tuple[Person, ...] = ()
    refused: tuple[RefusedLine, ...] = ()

    def person_of(self, signer: Signer) -> Person:
        return next(
            person for person in self.people if signer.addresses[0].lower() in person
        )


@functools.cache
def fits(name: str, patterns: tuple[str, ...]) -> bool:
    """OpenSSH's pattern lists: `*`, `?`, and `!` to rule out."""
    if not any(mark in pattern for pattern in patterns for mark in "*?!"):
        return name in patterns
    from fnmatch import fnmatchcase

    found = False
    for pattern in patterns:
        if fnmatchcase(name, pattern.removeprefix("!").replace("[", "[[]")):
            if pattern.startswith("!"):
                return False
            found = True
    return found


def has_address(person: Person, address: str) -> bool:
    return fits(address.lower(), tuple(person))


def _utc(value: str) -> str:
    """OpenSSH's YYYYMMDD[HHMM[SS]][Z], which is local time without the Z."""
    import calendar

    digits = value.upper().removesuffix("Z").removesuffix("UTC")
    try:
        if len(digits) not in (8, 12, 14):
            raise ValueError
        parts = time.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
        moment = time.mktime(parts) if digits == value else calendar.timegm(parts)
    except (ValueError, OverflowError):
        raise ValueError(
            f'"{value[:20]}" is not a time. Write it as YYYYMMDD[HHMM[SS]]Z.'
        ) from None
    return timestamp(moment)[:19]


def _with_options(signer: Signer, options: str) -> Signer:
    for option in re.findall(r'(?:[^,"]|"[^"]*")+', options):
        name, _, value = option.replace('"', "").partition("=")
        if name.lower() == "namespaces":
            signer = signer._replace(namespaces=tuple(value.split(",")))
        elif name.lower() == "valid-after":
            signer = signer._replace(valid_after=_utc(value))
        elif name.lower() == "valid-before":
            signer = signer._replace(valid_before=_utc(value))
        else:
            raise ValueError(
                f"gates does not support the option {name[:40]}, only namespaces, "
                "valid-after and valid-before. List the key itself."
            )
    return signer


def _options_and_key(words: Sequence[str]) -> tuple[str, str, str]:
    """The options, the key's type and the key, from the words after the address."""
    if len(words) >= 2 and words[0] in sshsig.KEY_TYPES:
        return "", words[0], words[1]
    if len(words) >= 3 and words[1] in sshsig.KEY_TYPES:
        return words[0], words[1], words[2]
    raise ValueError(
        "expected an address, any options, a key type and a public key, "
        "as `gates trust show` prints."
    )


def _signer(number: int, line: str) -> Signer:
    words = re.findall(r'(?:[^\s"]|"[^"]*")+', line)
    options, kind, encoded = _options_and_key(words[1:])
    try:
        key = sshsig.decode_key(kind, encoded)
    except ValueError:
        raise ValueError("the key is damaged. Copy the line again, whole.") from None
    addresses = tuple(words[0].replace('"', "").split(","))
    return _with_options(Signer(number, addresses, key), options)


def _people(signers: Sequence[Signer]) -> tuple[Person, ...]:
    """Lines that share an address or a key are one person."""
    group_of: dict[_Mark, set[_Mark]] = {}
    for signer in signers:
        if signer.signs_as("person"):
            _join(group_of, [signer.key, *map(str.lower, signer.addresses)])
    groups = {id(group): group for group in group_of.values()}
    return tuple(map(_addresses_among, groups.values()))


def _join(group_of: dict[_Mark, set[_Mark]], marks: Sequence[_Mark]) -> None:
    groups = [group_of.setdefault(mark, {mark}) for mark in marks]
    largest = max(groups, key=len)
    for group in groups:
        if group is not largest:
            largest |= group
            group_of.update(dict.fromkeys(group, largest))


def _addresses_among(marks: set[_Mark]) -> Person:
    return frozenset(mark for mark in marks if isinstance(mark, str))


def parse_signers(data: bytes, name: str = SIGNERS_PATH) -> Signers:
    everyone, trusted, refused = [], [], []
    for number, line in enumerate(decode(data, name, error=Undecided).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            signer = _signer(number, line)
        except ValueError as error:
            raise Undecided(f"{name}, line {number}: {plain(str(error))}") from error
        everyone.append(signer)
        reason = why_refused(line, signer.key, signer.valid_after, signer.valid_before)
        if reason:
            refused.append(RefusedLine(signer, reason))
        else:
            trusted.append(signer)
    return Signers(tuple(trusted), _people(everyone), tuple(refused))


def newly_refused(before: Signers, after: Signers) -> list[RefusedLine]:
    """The refused lines that a change brings. Those that were there block nothing."""
    known = {line.signer.content for line in before.refused}
    return [line for line in after.refused if line.signer.content not in known]
