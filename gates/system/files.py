"""Reading what people saved, and writing without ever leaving half a file."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping

from gates.system.errors import Refused, UsageError

MB = 1 << 20


def decode(
    data: bytes, name: str, limit: int = MB, error: type[Refused] = UsageError
) -> str:
    if len(data) > limit:
        raise error(f"{name} is over the limit of {limit // MB} MB. Make it smaller.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as cause:
        raise error(
            f"{name} is not UTF-8 text (byte {cause.start}). Save it as UTF-8."
        ) from cause


def read_text(path: str, limit: int = MB) -> str:
    """A file that the user named; `-` is standard input."""
    try:
        if path == "-":
            return decode(sys.stdin.buffer.read(limit + 1), path, limit)
        with open(path, "rb") as file:
            return decode(file.read(limit + 1), path, limit)
    except OSError as cause:
        raise UsageError(
            f"Cannot read {path}: {cause.strerror}. Check the path."
        ) from cause


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, once links are followed."""
    inner = os.path.join(os.path.realpath(path), "")
    return inner.startswith(os.path.join(os.path.realpath(folder), ""))


@contextlib.contextmanager
def folder_with(files: Mapping[str, bytes], inside: str | None = None) -> Iterator[str]:
    """A private, temporary folder, for a program that takes its input as files."""
    import tempfile  # It takes longer to import than most gates take to decide.

    with tempfile.TemporaryDirectory(prefix="gates-", dir=inside) as folder:
        for name, data in files.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        yield folder


def write_atomically(path: str, data: bytes) -> None:
    """Makes missing folders, writes through a link, and keeps the file's mode."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.gates-tmp"
    try:
        with open(draft, "xb") as file:
            with contextlib.suppress(FileNotFoundError):
                os.chmod(draft, os.stat(path).st_mode & 0o7777)
            file.write(data)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
