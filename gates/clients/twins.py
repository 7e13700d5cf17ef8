"""A bridge that is registered twice, say by a plugin and in settings, acts once.

The client starts both with the same payload. The first to put its name to that payload
acts. A payload that comes again, as when a subagent is resumed, is that one's again.
"""

import os
import sys
import time
import zlib

from gates.clients.claude import PLUGIN_ROOT

_KEPT = 24 * 3600  # seconds


def folder(common_dir: str) -> str:
    return os.path.join(common_dir, "gates", "calls")


def _registration() -> str:
    """What tells this entry from another that runs the same program."""
    return " ".join([*sys.argv, os.environ.get(PLUGIN_ROOT, "")])


def is_mine(common_dir: str, raw_payload: bytes) -> bool:
    name = f"{zlib.crc32(raw_payload):08x}{zlib.adler32(raw_payload):08x}"
    claim = os.path.join(folder(common_dir), name)
    try:
        os.makedirs(folder(common_dir), exist_ok=True)
        # A link is made whole or not at all, so the other never reads half a name.
        os.symlink(_registration(), claim)
    except FileExistsError:
        return not os.path.islink(claim) or os.readlink(claim) == _registration()
    except OSError:
        pass  # On a read-only disk, twice is better than never.
    return True


def forget_old_calls(common_dir: str) -> None:
    try:
        for entry in os.scandir(folder(common_dir)):
            if time.time() - entry.stat(follow_symlinks=False).st_mtime > _KEPT:
                os.unlink(entry.path)
    except OSError:
        pass  # There are none, or another session is at it.
