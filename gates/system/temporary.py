"""Private folders that are removed after use, or by the next run if this one dies."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator

from gates.system.files import is_inside
from gates.system.locks import Lock
from gates.system.processes import exit_on_signals

PREFIX = "gates-scratch-"


def _parent(outside: str) -> str:
    usual = tempfile.gettempdir()
    return os.path.realpath("/tmp" if is_inside(usual, outside) else usual)


def _make_writable(folder: str) -> None:
    for parent, names, _ in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            if not os.path.islink(path):
                with contextlib.suppress(OSError):
                    os.chmod(path, 0o700)


def _remove(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(folder):  # Tests leave read-only folders behind.
        _make_writable(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _is_our_folder(path: str) -> bool:
    status = os.lstat(path)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()


def remove_abandoned(outside: str) -> None:
    """Removes what this user's killed runs left. A live run holds its folder's lock."""
    parent = _parent(outside)
    for name in os.listdir(parent):
        folder = os.path.join(parent, name)
        with contextlib.suppress(OSError):
            if name.startswith(PREFIX) and _is_our_folder(folder):
                with Lock(folder, wait=False):
                    _remove(folder)


@contextlib.contextmanager
def private_folder(outside: str) -> Iterator[str]:
    """An empty folder that is not below `outside`, even if TMPDIR is."""
    remove_abandoned(outside)
    parent = _parent(outside)
    folder = os.path.join(parent, PREFIX + os.urandom(6).hex())
    # It gets its name once it is locked, or another run could take it for abandoned.
    draft = tempfile.mkdtemp(prefix="gates-new-", dir=parent)
    with exit_on_signals(), Lock(draft):
        try:
            os.rename(draft, folder)
            yield folder
        finally:
            _remove(folder)
