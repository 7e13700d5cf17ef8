"""A scratch checkout that holds one version of the code for the length of a test run."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence

from gates.probe.results import NoClaim
from gates.probe.tools import Tools
from gates.repo.scratch import is_inside
from gates.system import processes

Files = Mapping[str, bytes | None]  # None: the file is not there

# Python falls back on an installed copy for a module that the scratch copy lacks. This makes it missing there too.
_SITE = """\
import importlib.machinery, json, os, sys

here = os.path.dirname(__file__)
with open(os.path.join(here, "gone.json")) as file:
    gone = json.load(file)


def refuse(event, args):
    path = getattr(args[0], "co_filename", "") if event == "exec" else ""
    if path.endswith(".py") and os.path.realpath(path).endswith(tuple(gone)):
        raise ModuleNotFoundError("The base has no " + path)


sys.addaudithook(refuse)
theirs = importlib.machinery.PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
if theirs:
    exec(theirs.loader.get_code("sitecustomize"), {"__name__": "sitecustomize", "__file__": theirs.origin})
"""


def _write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)


def _remove(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(path)


def _restore(saved: str, target: str) -> None:
    _remove(target)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.rename(saved, target)
    os.utime(target, follow_symlinks=False)  # Build tools rebuild only what is newer.


class Workspace:
    def __init__(self, tools: Tools, folder: str) -> None:
        self._tools, self._folder = tools, folder
        self._temporary = f"{folder}.tmp"
        self._listing: dict[str, set[str]] = {}
        os.mkdir(self._temporary)
        tools.furnish(folder)
        self._env = tools.environment(folder, self._temporary)

    def _replace(
        self, path: str, data: bytes | None, saved: str, undo: contextlib.ExitStack
    ) -> None:
        """Where a link or a file stands in the way of the path, the tree stays as it is."""
        target = os.path.join(self._folder, path)
        if not is_inside(os.path.dirname(target), self._folder):
            return
        if os.path.lexists(target):
            os.rename(target, saved)
            undo.callback(_restore, saved, target)
        if data is None:
            with contextlib.suppress(OSError):
                os.removedirs(
                    os.path.dirname(target)
                )  # Python would import an empty folder.
        else:
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                _write(target, data)
                undo.callback(_remove, target)
                os.chmod(
                    target, os.stat(saved).st_mode if os.path.isfile(saved) else 0o755
                )

    def _hiding(self, gone: Sequence[str], folder: str) -> dict[str, str]:
        if not gone:
            return self._env
        installed = [
            os.path.relpath(path, self._tools.layout.import_root(path) or ".")
            for path in gone
        ]
        ends = [
            *(os.path.join(self._tools.top, path) for path in gone),
            *(f"/site-packages/{path}" for path in installed),
        ]
        _write(os.path.join(folder, "gone.json"), json.dumps(ends).encode())
        _write(os.path.join(folder, "sitecustomize.py"), _SITE.encode())
        return self._env | {"PYTHONPATH": folder + os.pathsep + self._env["PYTHONPATH"]}

    @contextlib.contextmanager
    def _holding(self, files: Files) -> Iterator[dict[str, str]]:
        folder = f"{self._folder}.version"
        os.makedirs(folder)
        with contextlib.ExitStack() as undo:
            undo.callback(shutil.rmtree, folder)
            for number, (path, data) in enumerate(files.items()):
                self._replace(path, data, os.path.join(folder, str(number)), undo)
            yield self._hiding(
                [
                    path
                    for path, data in files.items()
                    if data is None and path.endswith(".py")
                ],
                folder,
            )

    def _sweep(self) -> None:
        """Tests that fail halfway leave files behind, which would fail the next version too."""
        for folder, names in self._listing.items():
            with contextlib.suppress(OSError):
                for name in set(os.listdir(folder)) - names:
                    if is_inside(folder, self._folder):
                        _remove(os.path.join(folder, name))

    def run(
        self, argv: Sequence[str], files: Files, timeout: float
    ) -> processes.Finished:
        """Runs the tests with `files` in place of the tree's, and then puts the tree's back."""
        if (
            files and not self._listing
        ):  # What the runs of the unedited tree have built stays.
            self._listing = {
                folder: {*folders, *names}
                for folder, folders, names in os.walk(self._folder)
            }
        with self._holding(files) as env:
            try:
                done = processes.run(
                    [self._tools.program(argv[0]), *argv[1:]],
                    self._folder,
                    timeout,
                    env=env,
                )
            except (OSError, ValueError) as error:
                reason = f"Cannot run {argv[0]!r} in a clean checkout: {getattr(error, 'strerror', error)}"
                raise NoClaim("no-runner", os.fsencode(reason)) from error
        self._sweep()
        return done
