"""This machine's two keys, and signing with them through ssh-keygen, so that ssh-agent and hardware keys work."""

import binascii
import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from gates.repo.git import Repo
from gates.system.errors import Undecided, UsageError
from gates.system.invocation import keys_folder
from gates.system.text import plain
from gates.trust import sshsig
from gates.trust.signers import NAMESPACES, Signers


class Key(NamedTuple):
    public: bytes
    path: (
        str | None
    )  # None: git's config holds the public key itself, and ssh-agent the private one.
    program: str | None = None  # git's `gpg.ssh.program`

    @property
    def text(self) -> str:
        return f"{sshsig.key_type(self.public)} {binascii.b2a_base64(self.public, newline=False).decode()}"


def _keygen(
    *args: str, program: str = "ssh-keygen"
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [program, *args], capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise Undecided(
            f"Cannot run {program}: {error.strerror}. Signing needs OpenSSH 8.9 or later on PATH."
        ) from error


def _public_key(line: str) -> bytes | None:
    kind, encoded, *_ = [*line.split(), "", ""]
    with contextlib.suppress(ValueError):
        public = binascii.a2b_base64(encoded, strict_mode=True)
        if kind in sshsig.KEY_TYPES and sshsig.key_type(public) == kind:
            return public
    return None


def key_at(path: str) -> Key:
    """`path` is a private key, or a public one whose private half is beside it or in ssh-agent."""
    if not os.path.isfile(path):
        raise UsageError(f"There is no key file {path}. Check the path.")
    for candidate in (path, f"{path}.pub"):
        with (
            contextlib.suppress(FileNotFoundError),
            open(candidate, encoding="utf-8-sig", errors="replace") as file,
        ):
            if public := _public_key(file.readline(16384)):
                return Key(public, os.path.abspath(path))
    derived = _keygen("-y", "-f", path)
    if public := _public_key(derived.stdout):
        return Key(public, os.path.abspath(path))
    raise UsageError(
        f"{path} is not an Ed25519, ECDSA or RSA key that ssh-keygen can read. {derived.stderr.strip()}"
    )


def _git_key(repo: Repo) -> Key | None:
    if (repo.config("gpg.format") or "").lower() != "ssh" or not (
        setting := repo.config("user.signingkey")
    ):
        return None
    if (
        setting.endswith("-cert.pub") or "-cert-v01@" in setting
    ):  # gates takes no certificates, so it uses a key of its own.
        return None
    public = _public_key(setting.removeprefix("key::"))
    try:
        key = (
            Key(public, None)
            if public
            else key_at(os.path.join(repo.top, os.path.expanduser(setting)))
        )
    except UsageError as error:
        if os.path.exists(os.path.join(keys_folder(), "person")):
            return None
        raise UsageError(
            f"{error} It is git's user.signingkey: git config --show-origin user.signingkey"
        ) from error
    return key._replace(program=repo.maybe("config", "--type=path", "gpg.ssh.program"))


def _make_key(kind: str) -> Key:
    os.makedirs(keys_folder(), mode=0o700, exist_ok=True)
    path = os.path.join(keys_folder(), kind)
    with tempfile.TemporaryDirectory(dir=keys_folder()) as folder:
        draft = os.path.join(folder, kind)
        made = _keygen(
            "-q", "-t", "ed25519", "-N", "", "-C", NAMESPACES[kind], "-f", draft
        )
        if made.returncode:
            raise Undecided(
                f"ssh-keygen could not make a key in {keys_folder()}: {made.stderr.strip()}"
            )
        with contextlib.suppress(
            FileExistsError
        ):  # Another run got there first, and its key stands.
            os.link(draft, path)
            os.replace(f"{draft}.pub", f"{path}.pub")
    return key_at(path)


def my_keys(repo: Repo, kind: str) -> Iterator[Key]:
    """The keys that this machine already has for `kind` ("person" or "agent"), the preferred one first."""
    if kind == "person" and (key := _git_key(repo)):
        yield key
    if os.path.exists(path := os.path.join(keys_folder(), kind)):
        yield key_at(path)


def my_key(repo: Repo, kind: str, signers: Signers | None = None) -> Key:
    """The one that `signers` lists, if any is. Makes a key when there is none."""
    keys = list(my_keys(repo, kind))
    listed = (
        {signer.key for signer in signers.lines if signer.signs_as(kind)}
        if signers
        else set()
    )
    return (
        next((key for key in keys if key.public in listed), keys[0])
        if keys
        else _make_key(kind)
    )


def my_address(repo: Repo) -> str:
    address = (
        repo.config("user.email")
        or repo.env.get("GIT_AUTHOR_EMAIL")
        or repo.env.get("EMAIL")
        or ""
    ).strip()
    if (
        not address
        or not address.isprintable()
        or any(char in ' ,"*?!#' for char in address)
    ):
        problem = (
            f'"{plain(address)}" cannot name a signer'
            if address
            else "git does not know your address"
        )
        raise UsageError(
            f"{problem}. Set it with: git config --global user.email you@example.com"
        )
    return address


def signer_lines(repo: Repo) -> str:
    """This machine's two lines for the signers file."""
    address = my_address(repo)
    return "".join(
        f'{address} namespaces="{name}" {my_key(repo, kind).text}\n'
        for kind, name in NAMESPACES.items()
    )


def _signed_with(
    program: str, key: Key, namespace: str, message: bytes
) -> tuple[str | None, str]:
    """The one-line signature, or None and the program's complaint. Through files, as git does it."""
    with tempfile.TemporaryDirectory(prefix="gates-sign-") as folder:
        subject, public = (
            os.path.join(folder, "statement"),
            os.path.join(folder, "key.pub"),
        )
        for path, data in ((subject, message), (public, key.text.encode())):
            with open(path, "wb") as out:
                out.write(data)
        done = _keygen(
            "-Y",
            "sign",
            "-n",
            namespace,
            "-f",
            key.path or public,
            subject,
            program=program,
        )
        with (
            contextlib.suppress(FileNotFoundError, ValueError),
            open(f"{subject}.sig") as file,
        ):
            line = "".join(
                part.strip() for part in file if not part.startswith("-----")
            )
            if sshsig.parse_signature(line)[:2] == (
                key.public,
                namespace,
            ):  # Some programs sign only for git.
                return line, ""
    return None, done.stderr.strip()


def sign(key: Key, kind: str, message: bytes) -> str:
    complaint = ""
    for program in dict.fromkeys([key.program or "ssh-keygen", "ssh-keygen"]):
        signature, complaint = _signed_with(program, key, NAMESPACES[kind], message)
        if signature:
            return signature
    if key.path is None or (
        key.path.endswith(".pub") and "passphrase" not in complaint
    ):
        complaint = "ssh-agent does not hold its private half"  # ssh-keygen's own words here mislead.
    raise Undecided(
        f"Could not sign with {key.path or 'user.signingkey'}: {complaint or 'its .pub file is of another key'}\n"
        "Nothing was recorded. Try again in a terminal, load the key with ssh-add, or name another with --key PATH."
    )
