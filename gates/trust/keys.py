"""This machine's two keys, and signing with them.

Signing goes through ssh-keygen, so that ssh-agent and hardware keys work.
"""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from gates.repo.git import Repo
from gates.system.errors import Undecided, UsageError
from gates.system.files import folder_with
from gates.system.invocation import keys_folder
from gates.system.text import plain
from gates.trust import sshsig
from gates.trust.signers import NAMESPACES, Signers

_KEYGEN = "ssh-keygen"
_LONGEST_KEY_LINE = 16384
_LONGEST_COMPLAINT = 2000


class Key(NamedTuple):
    public: bytes
    # None where git's config holds the public key, and ssh-agent the private one.
    path: str | None
    program: str | None = None  # git's `gpg.ssh.program`

    @property
    def text(self) -> str:
        return f"{sshsig.key_type(self.public)} {sshsig.to_base64(self.public)}"


class _NotSigned(Exception):
    """Holds what the signing program had to say, which may be nothing."""


def _run(program: str, *args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program, *args], capture_output=True, text=True, errors="replace"
    )


@contextlib.contextmanager
def _needing_keygen() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename != _KEYGEN:
            raise
        raise Undecided(
            f"Cannot run {_KEYGEN}: {error.strerror}. "
            "Signing needs OpenSSH 8.9 or later on PATH."
        ) from error


def _keygen(*args: str) -> subprocess.CompletedProcess[str]:
    with _needing_keygen():
        return _run(_KEYGEN, *args)


def _public_key(line: str) -> bytes | None:
    try:
        kind, encoded, *_comment = line.split()
        return sshsig.decode_key(kind, encoded)
    except ValueError:
        return None


def _public_key_in(path: str) -> bytes | None:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return _public_key(file.readline(_LONGEST_KEY_LINE))
    except FileNotFoundError:
        return None


def key_at(path: str) -> Key:
    """`path` is a private key, or a public one with its other half at hand."""
    if not os.path.isfile(path):
        raise UsageError(f"There is no key file {path}. Check the path.")
    public = _public_key_in(path) or _public_key_in(f"{path}.pub")
    if public:
        return Key(public, os.path.abspath(path))
    derived = _keygen("-y", "-f", path)
    public = _public_key(derived.stdout)
    if public:
        return Key(public, os.path.abspath(path))
    raise UsageError(
        f"{path} is not an Ed25519, ECDSA or RSA key that ssh-keygen can read. "
        f"{derived.stderr.strip()}"
    )


def _own_key_path(kind: str) -> str:
    return os.path.join(keys_folder(), kind)


def _git_key(repo: Repo) -> Key | None:
    """The SSH key that git signs commits with."""
    if (repo.config("gpg.format") or "").lower() != "ssh":
        return None
    setting = repo.config("user.signingkey")
    # gates takes no certificates, so it uses a key of its own.
    if not setting or setting.endswith("-cert.pub") or "-cert-v01@" in setting:
        return None
    program = repo.config_path("gpg.ssh.program")
    public = _public_key(setting.removeprefix("key::"))
    if public:
        return Key(public, None, program)
    try:
        key = key_at(os.path.join(repo.top, os.path.expanduser(setting)))
    except UsageError as error:
        if os.path.exists(_own_key_path("person")):
            return None
        raise UsageError(
            f"{error} It is git's user.signingkey: "
            "git config --show-origin user.signingkey"
        ) from error
    return key._replace(program=program)


def _make_key(kind: str) -> Key:
    os.makedirs(keys_folder(), mode=0o700, exist_ok=True)
    path = _own_key_path(kind)
    with folder_with({}, inside=keys_folder()) as folder:
        draft = os.path.join(folder, kind)
        options = ("-q", "-t", "ed25519", "-N", "", "-C", NAMESPACES[kind])
        made = _keygen(*options, "-f", draft)
        if made.returncode:
            raise Undecided(
                f"ssh-keygen could not make a key in {keys_folder()}: "
                f"{made.stderr.strip()}"
            )
        # If another run got there first, its key stands.
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
            os.replace(f"{draft}.pub", f"{path}.pub")
    return key_at(path)


def my_keys(repo: Repo, kind: str) -> Iterator[Key]:
    """The keys that this machine has for "person" or "agent", the preferred first."""
    git_key = _git_key(repo) if kind == "person" else None
    if git_key:
        yield git_key
    if os.path.exists(_own_key_path(kind)):
        yield key_at(_own_key_path(kind))


def my_key(repo: Repo, kind: str, signers: Signers | None = None) -> Key:
    """The one that `signers` lists, if any is. Makes a key when there is none."""
    keys = list(my_keys(repo, kind))
    if not keys:
        return _make_key(kind)
    lines = signers.lines if signers else ()
    listed = {signer.key for signer in lines if signer.signs_as(kind)}
    return next((key for key in keys if key.public in listed), keys[0])


def my_address(repo: Repo) -> str:
    from_environment = repo.env.get("GIT_AUTHOR_EMAIL") or repo.env.get("EMAIL")
    address = (repo.config("user.email") or from_environment or "").strip()
    advice = "Set it with: git config --global user.email you@example.com"
    if not address:
        raise UsageError(f"git does not know your address. {advice}")
    if not address.isprintable() or any(char in ' ,"*?!#' for char in address):
        raise UsageError(f'"{plain(address)}" cannot name a signer. {advice}')
    return address


def signer_lines(repo: Repo) -> str:
    """This machine's two lines for the signers file."""
    address = my_address(repo)
    return "".join(
        f'{address} namespaces="{name}" {my_key(repo, kind).text}\n'
        for kind, name in NAMESPACES.items()
    )


def _read_signature(path: str) -> str:
    """On one line, without its armour. Empty if there is none."""
    try:
        with open(path, errors="replace") as file:
            return "".join(line.strip() for line in file if not line.startswith("-"))
    except FileNotFoundError:
        return ""


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    said = done.stderr.strip() or done.stdout.strip()
    return said[-_LONGEST_COMPLAINT:] or f"it exited with code {done.returncode}"


def _sign_with(program: str, key: Key, namespace: str, message: bytes) -> str:
    """Through files, as git does it."""
    with folder_with({"statement": message, "key.pub": key.text.encode()}) as folder:
        statement = os.path.join(folder, "statement")
        key_file = key.path or os.path.join(folder, "key.pub")
        done = _run(program, "-Y", "sign", "-n", namespace, "-f", key_file, statement)
        line = _read_signature(f"{statement}.sig")
    try:
        signature = sshsig.parse_signature(line)
    except ValueError:
        raise _NotSigned(_complaint(done)) from None
    if signature.key != key.public:
        raise _NotSigned("it signed with another key than the .pub file holds")
    if signature.namespace != namespace:
        raise _NotSigned(f'it signs only for "{plain(signature.namespace)}"')
    return line


def _keygen_failure(key: Key, complaint: str) -> str:
    """Where only the public half is at hand, ssh-keygen's own words mislead."""
    if key.path is None or (
        key.path.endswith(".pub") and "passphrase" not in complaint
    ):
        return "ssh-agent does not hold its private half"
    return complaint


def sign(key: Key, kind: str, message: bytes) -> str:
    """The one-line signature. If git's signing program fails, ssh-keygen is tried."""
    namespace = NAMESPACES[kind]
    failures = []
    if key.program and key.program != _KEYGEN:
        try:
            return _sign_with(key.program, key, namespace, message)
        except (_NotSigned, OSError) as error:
            failures.append(f"gpg.ssh.program ({key.program}) failed: {error}")
    try:
        with _needing_keygen():
            return _sign_with(_KEYGEN, key, namespace, message)
    except _NotSigned as error:
        failures.append(_keygen_failure(key, str(error)))
    except Undecided as error:
        failures.append(str(error))
    causes = "\nssh-keygen was tried too: ".join(failures)
    raise Undecided(
        f"Could not sign with {key.path or 'user.signingkey'}: {causes}\n"
        "Nothing was recorded. Try again in a terminal, load the key with ssh-add, "
        "or name another with --key PATH."
    )
