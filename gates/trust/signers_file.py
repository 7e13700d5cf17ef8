"""Editing the work tree's signers file, leaving every other line as it was."""

import os

from gates.repo.git import Repo
from gates.repo.index import stage_file
from gates.system.errors import Refused, UsageError
from gates.system.files import write_atomically
from gates.system.text import nearest, plain
from gates.trust import approvers_file
from gates.trust.signers import (
    SIGNERS_PATH,
    Signer,
    Signers,
    has_address,
    parse_signers,
)
from gates.trust.sshsig import fingerprint, is_usable


def _bytes(repo: Repo) -> bytes:
    try:
        with open(os.path.join(repo.top, SIGNERS_PATH), "rb") as file:
            return file.read()
    except FileNotFoundError:
        raise UsageError(
            f"There is no {SIGNERS_PATH} here. Start with: gates init"
        ) from None


def read(repo: Repo) -> Signers:
    return parse_signers(_bytes(repo))


def _save(repo: Repo, data: bytes) -> None:
    parse_signers(data)
    write_atomically(os.path.join(repo.top, SIGNERS_PATH), data)
    stage_file(repo, SIGNERS_PATH)


def _offered(text: str, name: str) -> tuple[Signer, ...]:
    try:
        offered = parse_signers(text.encode(), name)
    except Refused as error:
        raise UsageError(f"{error} Nothing was added.") from error
    if offered.refused:
        raise UsageError(f"{offered.refused[0].described(name)} Nothing was added.")
    if not offered.lines:
        raise UsageError(
            f"{name} holds no signer line. "
            "Ask for the two lines that `gates trust show` prints."
        )
    for signer in offered.lines:
        if not is_usable(signer.key):
            raise UsageError(
                f"{name}, line {signer.line}: the key is damaged. "
                "Copy the line again, whole. Nothing was added."
            )
    return offered.lines


def add(repo: Repo, text: str, name: str) -> int:
    """Appends and stages the lines of `text` that are new. Returns how many."""
    data = _bytes(repo)
    known = {signer.content for signer in parse_signers(data).lines}
    text_lines = text.split("\n")
    new_lines = []
    for signer in _offered(text, name):
        if signer.content not in known:
            known.add(signer.content)
            new_lines.append(text_lines[signer.line - 1].strip().encode())
    if not new_lines:
        return 0
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    if data and not data.endswith(b"\n"):
        data += newline
    _save(repo, data + newline.join(new_lines) + newline)
    return len(new_lines)


def _lines_of(who: str, signers: Signers) -> set[int]:
    addresses = {who.lower()}
    for person in signers.people:
        if who.lower() in person:
            addresses |= person
    listed = [*signers.lines, *(line.signer for line in signers.refused)]
    numbers = {
        signer.line
        for signer in listed
        if fingerprint(signer.key) == who
        or not addresses.isdisjoint(map(str.lower, signer.addresses))
    }
    if not numbers:
        hint = nearest(who, [address for one in listed for address in one.addresses])
        raise UsageError(
            f"{plain(who)} is not listed.{hint} See who is with: gates trust list"
        )
    return numbers


def remove(repo: Repo, who: str) -> int:
    """Removes a person, by any address, or one key, by its fingerprint.

    Returns how many lines that was.
    """
    data = _bytes(repo)
    unwanted = _lines_of(who, parse_signers(data))
    lines = enumerate(data.split(b"\n"), 1)
    rest = b"\n".join(line for number, line in lines if number not in unwanted)
    if not any(signer.signs_as("person") for signer in parse_signers(rest).lines):
        raise UsageError(
            "That would leave nobody who can approve a change to .gates/. "
            "Add the new key first."
        )
    for person in parse_signers(data).people:
        if has_address(person, who):  # Otherwise they could still approve on GitHub.
            approvers_file.remove(repo, person)
    _save(repo, rest)
    return len(unwanted)
