"""A scratch checkout that holds one version of the code for the length of a run."""

import contextlib
import glob
import itertools
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.probe.environment import Environment
from gates.probe.result import NoClaim, Status
from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.repo.scratch_git import add_repository
from gates.system import processes
from gates.system.files import is_inside

# What a version puts in place of the tree's files. None: the file is not there.
Files = Mapping[str, bytes | None]

# No language can load it, and a shell fails on it.
UNREADABLE = b")]} gates made this file unreadable\nexit 1\n"
_HIDER = os.path.join(os.path.dirname(__file__), "warm", "inside", "hider.py")


class Held(NamedTuple):
    """What goes with a version while a workspace holds it."""

    folder: str  # for this version alone
    env: dict[str, str]  # to add
    hider: str | None  # a script that hides the Python modules that it lacks


def _write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)


def _remove(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(path)


def _put_back(saved: str, target: str) -> None:
    _remove(target)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.rename(saved, target)


def _bytecode_of(source: str) -> list[str]:
    folder, name = os.path.split(source.removesuffix(".py"))
    stem = os.path.join(folder, "__pycache__", name)
    return glob.glob(f"{glob.escape(stem)}.*.pyc") if source.endswith(".py") else []


def _remove_empty_folders(folder: str) -> None:
    """Python would import one as a package."""
    with contextlib.suppress(OSError):
        os.rmdir(os.path.join(folder, "__pycache__"))
    with contextlib.suppress(OSError):
        os.removedirs(folder)


@contextlib.contextmanager
def _no_claim_unless_it_starts(argv: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        message = f"Cannot run {argv[0]!r} in a clean checkout: {cause}"
        raise NoClaim(Status.NO_RUNNER, os.fsencode(message)) from error


class Workspace:
    def __init__(self, environment: Environment, folder: str) -> None:
        self.folder = folder
        self.scratch = os.path.dirname(folder)  # It holds all that is ours.
        self.beside = f"{folder}.gates"
        self._environment = environment
        self._numbers = itertools.count()
        self._listing: dict[str, set[str]] = {}
        temporary = f"{folder}.tmp"
        os.mkdir(temporary)
        os.mkdir(self.beside)
        environment.furnish(folder)
        self.env = environment.variables(folder, temporary)

    def _spare_path(self) -> str:
        return os.path.join(self.beside, str(next(self._numbers)))

    def _set_aside(self, target: str, undo: contextlib.ExitStack) -> None:
        saved = self._spare_path()
        os.rename(target, saved)
        undo.callback(_put_back, saved, target)

    def _replace(
        self, path: str, data: bytes | None, undo: contextlib.ExitStack
    ) -> None:
        """Where a link or a file is in the way of the path, the tree stays as it is."""
        target = os.path.join(self.folder, path)
        if not is_inside(os.path.dirname(target), self.folder):
            return
        mode = os.stat(target).st_mode if os.path.isfile(target) else 0o755
        if os.path.lexists(target):
            bytecode = _bytecode_of(target)
            if not bytecode:
                # Build tools rebuild what is newer. Bytecode wants the very same time.
                undo.callback(os.utime, target, follow_symlinks=False)
            for file in (target, *bytecode):
                self._set_aside(file, undo)
        if data is None:
            _remove_empty_folders(os.path.dirname(target))
            return
        with contextlib.suppress(FileExistsError, NotADirectoryError):
            _write(target, data)
            undo.callback(_remove, target)
            os.chmod(target, mode)

    def _hiding_gone_modules(self, files: Files, folder: str) -> Held:
        endings = []
        for path, data in files.items():
            if data is None and path.endswith(".py"):
                root = self._environment.layout.import_root(path) or "."
                endings.append(os.path.join(self._environment.top, path))
                endings.append(f"/site-packages/{os.path.relpath(path, root)}")
        if not endings:
            return Held(folder, {}, None)
        _write(os.path.join(folder, "gone.json"), json.dumps(endings).encode())
        hider = shutil.copyfile(_HIDER, os.path.join(folder, "sitecustomize.py"))
        python_path = folder + os.pathsep + self.env["PYTHONPATH"]
        return Held(folder, {"PYTHONPATH": python_path}, hider)

    def _note_what_is_there(self) -> None:
        for folder, folders, names in os.walk(self.folder):
            self._listing[folder] = {*folders, *names}
            folders[:] = [name for name in folders if name != ".git"]

    def _sweep(self) -> None:
        """Tests that fail halfway leave files, which would fail the next version."""
        for folder, names in self._listing.items():
            with contextlib.suppress(OSError):
                for name in set(os.listdir(folder)) - names:
                    if is_inside(folder, self.folder):
                        _remove(os.path.join(folder, name))

    @contextlib.contextmanager
    def holding(self, files: Files) -> Iterator[Held]:
        """With `files` in place of the tree's."""
        if files and not self._listing:
            self._note_what_is_there()  # What the unedited runs have built stays.
        folder = self._spare_path()
        os.mkdir(folder)
        with contextlib.ExitStack() as undo:
            undo.callback(self._sweep)
            undo.callback(_remove, folder)
            for path, data in files.items():
                self._replace(path, data, undo)
            yield self._hiding_gone_modules(files, folder)

    def adds_or_removes(self, files: Files) -> bool:
        tracked = self._environment.layout.files
        return None in files.values() or not tracked.issuperset(files)

    def command(self, argv: Sequence[str]) -> list[str]:
        return [self._environment.program(argv[0]), *argv[1:]]

    def run(
        self, argv: Sequence[str], files: Files, timeout: float
    ) -> processes.Finished:
        with self.holding(files) as held, _no_claim_unless_it_starts(argv):
            env = self.env | held.env
            return processes.run(self.command(argv), self.folder, timeout, env=env)

    @contextlib.contextmanager
    def running(
        self, argv: Sequence[str], files: Files
    ) -> Iterator[subprocess.Popen[bytes]]:
        """In the background, with its output discarded."""
        nowhere = subprocess.DEVNULL
        with self.holding(files) as held, _no_claim_unless_it_starts(argv):
            command, env = self.command(argv), self.env | held.env
            with processes.supervised(
                command, self.folder, env, nowhere, nowhere, nowhere
            ) as process:
                yield process


@contextlib.contextmanager
def new_workspace(
    repo: Repo, change: Change, environment: Environment
) -> Iterator[Workspace]:
    with scratch_checkout(repo, change.after) as folder:
        add_repository(repo, folder, change.after, change.base_commit)
        yield Workspace(environment, folder)
