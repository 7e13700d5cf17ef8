"""Editing the work tree's signers file, leaving every other line as it was."""

import os
from collections.abc import Iterator

from gates.repo.git import Repo
from gates.system.errors import Refused, UsageError
from gates.system.files import write_atomically
from gates.system.text import nearest, plain
from gates.trust.signers import SIGNERS_PATH, Signer, Signers, parse_signers
from gates.trust.sshsig import fingerprint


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
    repo.run("add", "--force", "--", SIGNERS_PATH)


def _new_lines(text: str, name: str, listed: Signers) -> Iterator[bytes]:
    try:
        offered = parse_signers(text.encode(), name).lines
    except Refused as error:
        raise UsageError(f"{error} Nothing was added.") from error
    if not offered:
        raise UsageError(
            f"{name} holds no signer line. Ask for the two lines that `gates trust show` prints."
        )
    known = {signer._replace(line=0) for signer in listed.lines}
    for signer in offered:
        if signer._replace(line=0) not in known:
            known.add(signer._replace(line=0))
            yield text.split("\n")[signer.line - 1].strip().encode()


def add(repo: Repo, text: str, name: str) -> int:
    """Appends and stages the lines of `text` that are new. Returns how many."""
    data = _bytes(repo)
    end = b"\r\n" if b"\r\n" in data else b"\n"
    if lines := list(_new_lines(text, name, parse_signers(data))):
        _save(
            repo, data + end * (data[-1:] not in (b"", b"\n")) + end.join(lines) + end
        )
    return len(lines)


def _is_of(signer: Signer, addresses: frozenset[str]) -> bool:
    return any(address.lower() in addresses for address in signer.addresses)


def remove(repo: Repo, who: str) -> int:
    """Removes a person, by any of their addresses, or one key, by its fingerprint. Returns how many lines."""
    data = _bytes(repo)
    signers = parse_signers(data)
    person = next(
        (person for person in signers.people if who.lower() in person),
        frozenset([who.lower()]),
    )
    doomed = {
        signer.line
        for signer in signers.lines
        if _is_of(signer, person) or fingerprint(signer.key) == who
    }
    if not doomed:
        suggestion = nearest(
            who, [address for signer in signers.lines for address in signer.addresses]
        )
        raise UsageError(
            f"{plain(who)} is not listed.{suggestion} See who is with: gates trust list"
        )
    rest = b"\n".join(
        line for number, line in enumerate(data.split(b"\n"), 1) if number not in doomed
    )
    if not parse_signers(rest).people:
        raise UsageError(
            "That would leave nobody who can approve a change to .gates/. Add the new key first."
        )
    _save(repo, rest)
    return len(doomed)
