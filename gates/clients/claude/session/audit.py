"""Checks the unpushed commits in a process of its own, so that a session's start never waits. Run as a module."""

import contextlib
import json
import os
import sys


def _path(top: str, common_dir: str, state: str) -> str:
    """Each work tree has its own, as each has its own HEAD."""
    import zlib

    return os.path.join(
        common_dir, "gates", f"audit-{zlib.crc32(os.fsencode(top)):08x}.{state}"
    )


def _read(path: str) -> list[str]:
    """The audited HEAD, then the commits that failed."""
    with contextlib.suppress(FileNotFoundError, ValueError), open(path) as file:
        return list(json.load(file))
    return []


def start(top: str) -> None:
    # No pipe is shared, or Claude Code would wait for it to close.
    quiet = [
        (os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)
    ]
    argv = [sys.executable, "-P", "-m", __name__, top]
    os.posix_spawn(sys.executable, argv, os.environ, file_actions=quiet, setpgroup=0)


def take(top: str, common_dir: str) -> str:
    """The result that nobody has been shown yet, if there is one."""
    new = _path(top, common_dir, "new")
    if not (found := _read(new)):
        return ""
    from gates.repo.git import Repo
    from gates.system.invocation import gates_command
    from gates.system.text import count, some

    head, *failed = found
    with contextlib.suppress(FileNotFoundError):  # Another session took it first.
        if (
            Repo(top).maybe("rev-parse", "-q", "--verify", "HEAD") != head
        ):  # It may have been repaired since.
            os.unlink(new)
            start(top)
            return ""
        os.replace(new, _path(top, common_dir, "shown"))
        which = f"{count(len(failed), 'commit')} ({some([commit[:7] for commit in failed])})"
        return f"gates: a push would be blocked by {which}. For the cause and the repair, run: {gates_command()} verify"
    return ""


def _audit(top: str) -> None:
    from gates.decision.matching import Matcher
    from gates.decision.range_gate import verify_range
    from gates.repo.git import Repo
    from gates.repo.remotes import default_base
    from gates.system.files import write_atomically

    with Repo(top) as repo:
        base, head = default_base(repo), repo.text("rev-parse", "HEAD")
        if base is None or not repo.run("rev-list", "-1", head, "--not", "--remotes"):
            return
        verdict = verify_range(repo, base.commit, head, "push", Matcher(repo))
    blocking = [
        *(one for gap in verdict.gaps for one in gap.commits),
        *(one for one, _ in verdict.strays),
    ]
    failed = list(dict.fromkeys(one.commit.id for one in blocking))
    if failed and failed != _read(_path(top, repo.common_dir, "shown"))[1:]:
        write_atomically(
            _path(top, repo.common_dir, "new"), json.dumps([head, *failed]).encode()
        )


if __name__ == "__main__":
    os.nice(10)
    _audit(sys.argv[1])
