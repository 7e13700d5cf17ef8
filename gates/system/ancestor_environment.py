"""The environments that this process's ancestors were started with."""

import contextlib
from collections.abc import Iterator

import psutil


def environments_above() -> Iterator[dict[str, str]]:
    """Nearest first, as far as the system lets this user read them."""
    with contextlib.suppress(psutil.Error):
        for ancestor in psutil.Process().parents():
            yield ancestor.environ()
