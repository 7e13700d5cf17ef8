"""Judges the unpushed work in a process of its own, so that no session waits for it.

It is run as a module. Its result is shown once, at a later event.
"""

import contextlib
import json
import os
import sys
import zlib

from gates.system import lineage

_NEW, _SHOWN = "new", "shown"


def _path(top: str, common_dir: str, stage: str) -> str:
    """Each work tree has its own, as each has its own HEAD."""
    name = f"audit-{zlib.crc32(os.fsencode(top)):08x}.{stage}"
    return os.path.join(common_dir, "gates", name)


def _read(path: str) -> tuple[str, list[str]]:
    """The HEAD that was judged, and the paths that would block its push."""
    try:
        with open(path, "rb") as file:
            found = json.load(file)
        return str(found["head"]), list(map(str, found["paths"]))
    except (OSError, ValueError, LookupError, TypeError):
        return "", []


def start(top: str) -> None:
    lineage.start_detached([sys.executable, "-P", "-m", __name__, top])


def take(top: str, common_dir: str) -> str:
    """The result that nobody has been shown yet, if there is one."""
    new = _path(top, common_dir, _NEW)
    judged, paths = _read(new)
    if not paths:
        return ""
    from gates.repo.git import Repo
    from gates.repo.trees import read_commit
    from gates.system.invocation import gates_command
    from gates.system.text import count, some

    with Repo(top) as repo:
        head = read_commit(repo, "HEAD")
    with contextlib.suppress(FileNotFoundError):  # Another session took it first.
        if head is None or head.id != judged:  # It may have been repaired since.
            os.unlink(new)
            start(top)
            return ""
        os.replace(new, _path(top, common_dir, _SHOWN))
        return (
            f"gates: a push would be blocked by {count(len(paths), 'file')} "
            f"({some(paths)}). For the cause and the repair, run: "
            f"{gates_command()} verify"
        )
    return ""


def _audit(top: str) -> None:
    from gates.decision.push_gate import paths_that_would_block
    from gates.repo.git import Repo
    from gates.repo.trees import known_commit
    from gates.system import events
    from gates.system.files import write_atomically

    with Repo(top) as repo:
        head = known_commit(repo, "HEAD").id
        paths = paths_that_would_block(repo, head, events.now())
    if paths and paths != _read(_path(top, repo.common_dir, _SHOWN))[1]:
        result = json.dumps({"head": head, "paths": paths})
        write_atomically(_path(top, repo.common_dir, _NEW), result.encode())


if __name__ == "__main__":
    lineage.lower_priority()
    _audit(sys.argv[1])
