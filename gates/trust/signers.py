"""`.gates/allowed_signers`, in OpenSSH's format: which keys speak for whom."""

import binascii
import functools
import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.system.errors import Undecided
from gates.system.events import timestamp
from gates.system.files import decode
from gates.system.text import plain
from gates.trust.sshsig import KEY_TYPES, key_type

SIGNERS_PATH = ".gates/allowed_signers"
NAMESPACES = {"person": "gates-person", "agent": "gates-agent"}

# All the addresses of one person, in lower case.
Person = frozenset[str]


class Signer(NamedTuple):
    line: int
    addresses: tuple[str, ...]
    key: bytes
    namespaces: tuple[str, ...] = ("*",)
    valid_after: str = ""  # UTC, as in a record's time, so that they compare as text
    valid_before: str = "9999"

    def signs_as(self, kind: str) -> bool:
        return fits(NAMESPACES[kind], self.namespaces)

    def valid_at(self, moment: str) -> bool:
        return self.valid_after <= moment[:19] <= self.valid_before


class Signers(NamedTuple):
    lines: tuple[Signer, ...] = ()
    people: tuple[Person, ...] = ()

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

    hits = [
        pattern
        for pattern in patterns
        if fnmatchcase(name, pattern.removeprefix("!").replace("[", "[[]"))
    ]
    return bool(hits) and not any(pattern.startswith("!") for pattern in hits)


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
            known = "namespaces, valid-after and valid-before"
            raise ValueError(
                f"gates does not support the option {name[:40]}, only {known}. List the key itself."
            )
    return signer


def _signer(number: int, line: str) -> Signer:
    words = re.findall(r'(?:[^\s"]|"[^"]*")+', line)
    at = next(
        (
            index
            for index in (1, 2)
            if words[index : index + 1] and words[index] in KEY_TYPES
        ),
        None,
    )
    if at is None or len(words) < at + 2:
        raise ValueError(
            "expected an address, any options, a key type and a public key, as `gates trust show` prints."
        )
    try:
        key = binascii.a2b_base64(words[at + 1], strict_mode=True)
        whole = key_type(key) == words[at]
    except ValueError:
        whole = False
    if not whole:
        raise ValueError("the key is damaged. Copy the line again, whole.")
    signer = Signer(number, tuple(words[0].replace('"', "").split(",")), key)
    return _with_options(signer, words[1]) if at == 2 else signer


def _people(lines: Sequence[Signer]) -> Iterator[Person]:
    """Lines that share an address or a key are one person."""
    group_of: dict[str | bytes, set[str | bytes]] = {}
    for signer in lines:
        if signer.signs_as("person"):
            marks: set[str | bytes] = {
                signer.key,
                *(address.lower() for address in signer.addresses),
            }
            group, *smaller = sorted(
                (group_of.get(mark, {mark}) for mark in marks), key=len, reverse=True
            )
            joining = marks.union(*(other for other in smaller if other is not group))
            group |= joining
            group_of.update(dict.fromkeys(joining, group))
    for group in {id(group): group for group in group_of.values()}.values():
        yield frozenset(mark for mark in group if isinstance(mark, str))


def parse_signers(data: bytes, name: str = SIGNERS_PATH) -> Signers:
    lines = []
    for number, line in enumerate(decode(data, name, error=Undecided).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                lines.append(_signer(number, line))
            except ValueError as error:
                raise Undecided(
                    f"{name}, line {number}: {plain(str(error))}"
                ) from error
    return Signers(tuple(lines), tuple(_people(lines)))
