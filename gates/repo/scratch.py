"""Scratch checkouts: a tree's files in a temporary folder. The user's index, stash and worktree list are not used."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator

from gates.repo.git import Repo
from gates.system.processes import exit_on_signals

PREFIX = "gates-scratch-"
_WHOLE_AND_UNWATCHED = (
    "sparseCheckout=false",
    "splitIndex=false",
    "fsmonitor=false",
    f"hooksPath={os.devnull}",
)


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(
        os.path.join(os.path.realpath(folder), "")
    )


def _temporary_folder(repo: Repo) -> str:
    return os.path.realpath(
        "/tmp" if is_inside(tempfile.gettempdir(), repo.top) else tempfile.gettempdir()
    )


def _remove(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(folder):  # Tests leave read-only folders behind.
        for parent, names, _ in os.walk(folder):
            for path in (os.path.join(parent, name) for name in names):
                if not os.path.islink(path):
                    with contextlib.suppress(OSError):
                        os.chmod(path, 0o700)
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _locked(folder: str, how: int = 0) -> Iterator[int]:
    """A live run holds the lock on its folder. The system drops it however the run ends."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | how)
        yield handle
    finally:
        os.close(handle)


def clear_abandoned(repo: Repo) -> None:
    """Removes what this user's killed runs left."""
    parent = _temporary_folder(repo)
    for folder in (
        os.path.join(parent, name)
        for name in os.listdir(parent)
        if name.startswith(PREFIX)
    ):
        with contextlib.suppress(OSError), _locked(folder, fcntl.LOCK_NB) as handle:
            if os.fstat(handle).st_uid == os.getuid():
                _remove(folder)


@contextlib.contextmanager
def scratch_folder(repo: Repo) -> Iterator[str]:
    """An empty, private folder."""
    clear_abandoned(repo)
    while True:  # Another run may clear a new folder before we have locked it.
        folder = tempfile.mkdtemp(prefix=PREFIX, dir=_temporary_folder(repo))
        with exit_on_signals(), contextlib.ExitStack() as stack:
            with contextlib.suppress(FileNotFoundError):
                stack.enter_context(_locked(folder))
            if os.path.isdir(folder):
                stack.callback(_remove, folder)
                yield folder
                return


@contextlib.contextmanager
def scratch_checkout(repo: Repo, tree: str) -> Iterator[str]:
    """Yields a folder that holds `tree`, without `.git`. Its parent is private too, and goes with it."""
    with scratch_folder(repo) as folder:
        checkout = os.path.join(folder, "tree", os.path.basename(repo.top) or "root")
        os.makedirs(checkout)
        env = {
            "GIT_INDEX_FILE": os.path.join(folder, "index"),
            "GIT_DIR": repo.git_dir,
            "GIT_WORK_TREE": checkout,
        }
        settings = [
            word
            for setting in _WHOLE_AND_UNWATCHED
            for word in ("-c", f"core.{setting}")
        ]
        repo.run(
            *settings,
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
            tree,
            env=env,
        )
        yield checkout
