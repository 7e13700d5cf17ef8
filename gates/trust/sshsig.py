"""Checking an SSH signature in process, as `ssh-keygen -Y verify` does.

The format is OpenSSH's PROTOCOL.sshsig.
"""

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
_RSA_BITS = range(1024, 16384 + 1)
_FIDO_TRAILER = 5  # a byte of flags, and a counter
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


class _PublicKey(NamedTuple):
    kind: str
    parts: list[bytes]
    application: bytes | None  # what a FIDO key is bound to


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


def to_base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def key_type(key: bytes) -> str:
    return _strings(key, 1)[0][0].decode()


def fingerprint(key: bytes) -> str:
    return "SHA256:" + to_base64(hashlib.sha256(key).digest()).rstrip("=")


def decode_key(kind: str, encoded: str) -> bytes:
    """The key in the two words of a `.pub` file. Raises ValueError."""
    key = binascii.a2b_base64(encoded, strict_mode=True)
    if kind not in KEY_TYPES or key_type(key) != kind:
        raise ValueError("not a key of that type")
    return key


def _parse_key(key: bytes) -> _PublicKey:
    kind = key_type(key)
    if kind not in KEY_TYPES:
        raise ValueError("unknown key type")
    size = 1 if "ed25519" in kind else 2
    if kind.startswith("sk-"):
        _, *parts, application = _exactly(key, size + 2)
        return _PublicKey(kind, parts, application)
    return _PublicKey(kind, _exactly(key, size + 1)[1:], None)


def is_well_formed(key: bytes) -> bool:
    """Whether OpenSSH can read the key. Does not check that a point is on its curve."""
    try:
        kind, parts, _ = _parse_key(key)
    except ValueError:
        return False
    if "ed25519" in kind:
        return len(parts[0]) == 32
    if kind == "ssh-rsa":
        exponent, modulus = (int.from_bytes(part, signed=True) for part in parts)
        return exponent >= 0 and modulus > 0 and modulus.bit_length() in _RSA_BITS
    curve, point = parts
    named = kind.removesuffix("@openssh.com").rpartition("-")[2]
    coordinate_size = (int(named.removeprefix("nistp")) + 7) // 8
    is_uncompressed = point[:1] == b"\4" and len(point) == 1 + 2 * coordinate_size
    return curve == named.encode() and is_uncompressed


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

    def check(kind: bytes, signature: bytes, data: bytes) -> None:
        padded = signature.rjust((key.key_size + 7) // 8, b"\0")
        key.verify(
            padded, data, padding.PKCS1v15(), getattr(hashes, _RSA_HASHES[kind])()
        )

    return check


@functools.cache
def _load(key: bytes) -> tuple[_PublicKey, _Check]:
    if not is_well_formed(key):
        raise ValueError("OpenSSH refuses this key")
    public = _parse_key(key)
    if "ed25519" in public.kind:
        return public, _ed25519(*public.parts)
    if public.kind == "ssh-rsa":
        return public, _rsa(*public.parts)
    return public, _ecdsa(*public.parts)


def is_usable(key: bytes) -> bool:
    """Checks all that `is_well_formed` leaves out, at the cost of an import."""
    try:
        _load(key)
    except ValueError:
        return False
    return True


def _signed_data(signature: Signature, message: bytes) -> bytes:
    if signature.hash_name not in ("sha256", "sha512"):
        raise ValueError("wrong hash")
    digest = hashlib.new(signature.hash_name, message).digest()
    fields = (signature.namespace.encode(), b"", signature.hash_name.encode(), digest)
    return _MAGIC + b"".join([len(field).to_bytes(4) + field for field in fields])


def _check(signature: Signature, message: bytes) -> None:
    key, check = _load(signature.key)
    (algorithm, raw), trailer = _strings(signature.blob, 2)
    allowed = _RSA_HASHES if key.kind == "ssh-rsa" else [key.kind.encode()]
    if algorithm not in allowed:
        raise ValueError("wrong algorithm")
    if len(trailer) != (0 if key.application is None else _FIDO_TRAILER):
        raise ValueError("trailing bytes")
    data = _signed_data(signature, message)
    if key.application is not None:
        application = hashlib.sha256(key.application).digest()
        data = application + trailer + hashlib.sha256(data).digest()
    check(algorithm, raw, data)


def signs(signature: Signature, message: bytes) -> bool:
    """Whether the signature's own key signed `message`, whoever holds that key."""
    from cryptography.exceptions import InvalidSignature

    try:
        _check(signature, message)
    except (InvalidSignature, ValueError, KeyError):
        return False
    return True
