"""SSH signatures made in process: quickly, and in the forms that need hardware."""

import base64
import hashlib

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils


def strings(*fields):
    return b"".join(len(field).to_bytes(4) + field for field in fields)


class SoftKey:
    """Ed25519, or a FIDO key whose token is simulated."""

    def __init__(self, kind="ssh-ed25519"):
        self.kind, self.fido = kind.encode(), kind.startswith("sk-")
        if "ed25519" in kind:
            self.private = ed25519.Ed25519PrivateKey.generate()
            parts = [self.private.public_key().public_bytes_raw()]
        else:
            self.private = ec.generate_private_key(ec.SECP256R1())
            form = (
                serialization.Encoding.X962,
                serialization.PublicFormat.UncompressedPoint,
            )
            parts = [b"nistp256", self.private.public_key().public_bytes(*form)]
        self.public = strings(self.kind, *parts, *[b"ssh:"] * self.fido)
        self.text = f"{kind} {base64.b64encode(self.public).decode()}"

    def sign(self, namespace, message):
        header = strings(namespace.encode(), b"", b"sha512")
        data = b"SSHSIG" + header + strings(hashlib.sha512(message).digest())
        touched_and_counter = b"\1\0\0\0\7" * self.fido
        if self.fido:
            data = (
                hashlib.sha256(b"ssh:").digest()
                + touched_and_counter
                + hashlib.sha256(data).digest()
            )
        if b"ed25519" in self.kind:
            raw = self.private.sign(data)
        else:
            numbers = utils.decode_dss_signature(
                self.private.sign(data, ec.ECDSA(hashes.SHA256()))
            )
            raw = strings(
                *(number.to_bytes(number.bit_length() // 8 + 1) for number in numbers)
            )
        blob = strings(self.kind, raw) + touched_and_counter
        return base64.b64encode(
            b"SSHSIG\0\0\0\1" + strings(self.public) + header + strings(blob)
        ).decode()


def armoured(line):
    body = "\n".join(line[start : start + 70] for start in range(0, len(line), 70))
    return f"-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----\n"
