"""Checking an SSH signature in process, as `ssh-keygen -Y verify` does. The format is OpenSSH's PROTOCOL.sshsig."""

import binascii
import functools
import hashlib
from collections.abc import Callable
from typing import NamedTuple

_MAGIC = b"SSHSIG"
_CURVES = {
    "nistp256": ("SECP256R1", "SHA256"),
    "nistp384": ("SECP384R1", "SHA384"),
    "nistp521": ("SECP521R1", "SHA512"),
}
_RSA_HASHES = {b"rsa-sha2-256": "SHA256", b"rsa-sha2-512": "SHA512"}
KEY_TYPES = (
    "ssh-ed25519",
    "ssh-rsa",
    *(f"ecdsa-sha2-{curve}" for curve in _CURVES),
    "sk-ssh-ed25519@openssh.com",
    "sk-ecdsa-sha2-nistp256@openssh.com",
)

# Takes the signature's type, its bytes and the signed data; raises unless they fit.
_Check = Callable[[bytes, bytes, bytes], None]


class Signature(NamedTuple):
    key: bytes
    namespace: str
    hash_name: str
    blob: bytes


def _strings(data: bytes, count: int) -> tuple[list[bytes], bytes]:
    """Reads `count` length-prefixed strings, and returns them with what is left."""
    found, start = [], 0
    for _ in range(count):
        end = start + 4 + int.from_bytes(data[start : start + 4])
        if end > len(data):
            raise ValueError("cut short")
        found.append(data[start + 4 : end])
        start = end
    return found, data[start:]


def _exactly(data: bytes, count: int) -> list[bytes]:
    found, rest = _strings(data, count)
    if rest:
        raise ValueError("trailing bytes")
    return found


def key_type(key: bytes) -> str:
    return _strings(key, 1)[0][0].decode()


def fingerprint(key: bytes) -> str:
    return "SHA256:" + binascii.b2a_base64(
        hashlib.sha256(key).digest(), newline=False
    ).decode().rstrip("=")


def parse_signature(line: str) -> Signature:
    """Raises ValueError. Checks nothing but the form."""
    data = binascii.a2b_base64(line, strict_mode=True)
    if data[:10] != _MAGIC + b"\0\0\0\1":
        raise ValueError("not an SSH signature")
    key, namespace, _reserved, hash_name, blob = _exactly(data[10:], 5)
    return Signature(key, namespace.decode(), hash_name.decode(), blob)


def _ed25519(point: bytes) -> _Check:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    key = Ed25519PublicKey.from_public_bytes(point)
    return lambda _, signature, data: key.verify(signature, data)


def _ecdsa(curve: bytes, point: bytes) -> _Check:
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec, utils

    curve_name, hash_name = _CURVES[curve.decode()]
    key = ec.EllipticCurvePublicKey.from_encoded_point(getattr(ec, curve_name)(), point)

    def check(_: bytes, signature: bytes, data: bytes) -> None:
        r, s = (
            int.from_bytes(number, signed=True) for number in _exactly(signature, 2)
        )
        key.verify(
            utils.encode_dss_signature(r, s),
            data,
            ec.ECDSA(getattr(hashes, hash_name)()),
        )

    return check


def _rsa(exponent: bytes, modulus: bytes) -> _Check:
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import padding, rsa

    key = rsa.RSAPublicNumbers(
        int.from_bytes(exponent), int.from_bytes(modulus)
    ).public_key()
    if key.key_size < 1024:
        raise ValueError("OpenSSH refuses RSA keys this short")

    def check(kind: bytes, signature: bytes, data: bytes) -> None:
        padded = signature.rjust((key.key_size + 7) // 8, b"\0")
        key.verify(
            padded, data, padding.PKCS1v15(), getattr(hashes, _RSA_HASHES[kind])()
        )

    return check


@functools.cache
def _load(key: bytes) -> tuple[bytes, _Check, bytes | None]:
    """The key's type, its check, and for a FIDO key the application that it is bound to."""
    kind = key_type(key)
    if kind not in KEY_TYPES:
        raise ValueError("unknown key type")
    fido = kind.startswith("sk-")
    _, *parts = _exactly(key, (2 if "ed25519" in kind else 3) + fido)
    application = parts.pop() if fido else None
    check = (
        _ed25519(*parts)
        if "ed25519" in kind
        else _rsa(*parts)
        if kind == "ssh-rsa"
        else _ecdsa(*parts)
    )
    return kind.encode(), check, application


def _check(signature: Signature, message: bytes) -> None:
    kind, check, application = _load(signature.key)
    (signed_as, raw), flags_and_counter = _strings(signature.blob, 2)
    if signed_as not in (
        _RSA_HASHES if kind == b"ssh-rsa" else (kind,)
    ) or signature.hash_name not in (
        "sha256",
        "sha512",
    ):
        raise ValueError("wrong algorithm")
    if len(flags_and_counter) != (0 if application is None else 5):
        raise ValueError("trailing bytes")
    digest = hashlib.new(signature.hash_name, message).digest()
    fields = (signature.namespace.encode(), b"", signature.hash_name.encode(), digest)
    data = _MAGIC + b"".join([len(field).to_bytes(4) + field for field in fields])
    if application is not None:
        data = (
            hashlib.sha256(application).digest()
            + flags_and_counter
            + hashlib.sha256(data).digest()
        )
    check(signed_as, raw, data)


def signs(signature: Signature, message: bytes) -> bool:
    """Whether the signature's own key signed `message`. Says nothing of whose key that is."""
    from cryptography.exceptions import InvalidSignature

    try:
        _check(signature, message)
    except (InvalidSignature, ValueError, KeyError):
        return False
    return True
