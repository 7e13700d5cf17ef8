"""A scratch checkout in which the project's own tools run, and load the scratch copy of the code."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gates.repo.git import Repo
from gates.review import processes
from gates.review.probe.layout import Layout
from gates.review.scratch import is_inside

Files = Mapping[str, bytes | None]  # None: the file is not there

_BUILT = (".py", ".so", ".pyd", ".mo")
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


class CannotStart(Exception):
    pass


def _write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)


def _installed_paths(venv: str) -> list[str]:
    """The folders that editable installs add to a virtual environment."""
    listings = Path(venv).glob("lib/*/site-packages/*.pth")
    return [os.fsdecode(line) for file in listings for line in file.read_bytes().splitlines() if line.startswith(b"/")]


def built_files(repo: Repo, layout: Layout, code: Sequence[str]) -> list[str]:
    """What an editable install generates inside the changed Python packages, such as `_version.py`."""
    packages = {package for path in code if path.endswith(".py") and (package := layout.package(path))}
    if not packages:
        return []
    ignored = repo.names("--literal-pathspecs", "ls-files", "-z", "-o", "-i", "--exclude-standard", "--", *packages)
    return [path for path in ignored if path.endswith(_BUILT) and path not in layout.files]


class Workspace:
    def __init__(self, top: str, folder: str, layout: Layout, code: Sequence[str], built: Sequence[str]) -> None:
        self._top, self._folder, self._layout = top, folder, layout
        self._aside = f"{folder}.gates"
        for path in [*built, *layout.submodules]:
            self._copy(path)
        for project in layout.node_projects:
            self._link_modules(os.path.join(project, "node_modules"))
        self._env = self._environment(code)

    def _twin(self, path: str) -> str:
        """The scratch copy of something in the work tree, if there is one."""
        twin = os.path.join(self._folder, os.path.relpath(os.path.realpath(path), self._top))
        is_source = is_inside(path, self._top) and "node_modules" not in twin[len(self._folder) :].split(os.sep)
        return os.path.normpath(twin) if is_source and os.path.exists(twin) else path

    def _copy(self, path: str) -> None:
        real, ours = os.path.join(self._top, path), os.path.join(self._folder, path)
        if os.path.isdir(real):
            shutil.copytree(real, ours, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        elif os.path.isfile(real) and is_inside(ours, self._folder):
            os.makedirs(os.path.dirname(ours), exist_ok=True)
            shutil.copy(real, ours)

    def _link_modules(self, path: str) -> None:
        """Package by package: runners write caches beside them, and a workspace's links must lead to our copy."""
        real, ours = os.path.join(self._top, path), os.path.join(self._folder, path)
        if not os.path.isdir(real) or os.path.lexists(ours):
            return
        os.mkdir(ours)
        for name in os.listdir(real):
            if name.startswith("@"):
                self._link_modules(os.path.join(path, name))
            elif not name.startswith((".cache", ".vite", ".tmp")):
                os.symlink(self._twin(os.path.join(real, name)), os.path.join(ours, name))

    def _python_path(self, code: Sequence[str], inherited: str, venvs: Sequence[str]) -> list[str]:
        """PYTHONPATH comes before anything installed. What would lead into the work tree leads to our copy."""
        modules = sorted(path for path in code if path.endswith(".py"))
        roots = [*map(self._layout.import_root, modules), *map(self._layout.project, modules)]
        given = [self._twin(os.path.join(self._top, entry)) for entry in inherited.split(os.pathsep) if entry]
        editable = [self._twin(entry) for venv in venvs for entry in _installed_paths(venv)]
        ours = [entry for entry in editable if is_inside(entry, self._folder)]
        return list(dict.fromkeys([*(os.path.join(self._folder, root) for root in roots), *given, *ours]))

    def _environment(self, code: Sequence[str]) -> dict[str, str]:
        env = processes.project_environment()
        usual = [os.path.join(self._top, name) for name in (".venv", "venv", "env")]
        own = [venv for venv in usual if os.path.isfile(os.path.join(venv, "pyvenv.cfg"))][:1]
        venvs = [*filter(None, [env.get("VIRTUAL_ENV")]), *own]
        tools = [os.path.join(self._folder, "node_modules", ".bin"), *(os.path.join(venv, "bin") for venv in venvs)]
        env.pop("UV_PROJECT_ENVIRONMENT", None)  # `uv run` would install the scratch copy into it.
        return env | {
            **({"VIRTUAL_ENV": venvs[0]} if venvs else {}),
            "PATH": os.pathsep.join([*tools, *os.get_exec_path(env)]),
            "PWD": self._folder,
            "PYTHONPATH": os.pathsep.join(self._python_path(code, env.get("PYTHONPATH", ""), venvs)),
            "PYTHONDONTWRITEBYTECODE": "1",  # Bytecode is matched by size and second, which two versions can share.
            "CARGO_TARGET_DIR": os.path.join(self._aside, "target"),
            "CI": "true",  # No watch mode, and no snapshot written in place of a failure.
            "NO_COLOR": "1",
        }

    def _replace(self, path: str, data: bytes | None, saved: str, undo: contextlib.ExitStack) -> None:
        """Where a link or a file stands in the way of the path, the tree stays as it is."""
        target = os.path.join(self._folder, path)
        if not is_inside(os.path.dirname(target), self._folder):
            return
        if os.path.lexists(target):
            os.rename(target, saved)
            undo.callback(self._restore, saved, target)
        if data is not None:
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                _write(target, data)
                undo.callback(os.rename, target, f"{saved}.used")
                os.chmod(target, os.stat(saved).st_mode if os.path.isfile(saved) else 0o755)

    @staticmethod
    def _restore(saved: str, target: str) -> None:
        shutil.rmtree(target, ignore_errors=True)
        os.rename(saved, target)
        os.utime(target, follow_symlinks=False)  # Build tools rebuild only what is newer.

    def _hiding(self, gone: Sequence[str], folder: str) -> dict[str, str]:
        if not gone:
            return self._env
        installed = [os.path.relpath(path, self._layout.import_root(path) or ".") for path in gone]
        ends = [*(os.path.join(self._top, path) for path in gone), *(f"/site-packages/{path}" for path in installed)]
        _write(os.path.join(folder, "gone.json"), json.dumps(ends).encode())
        _write(os.path.join(folder, "sitecustomize.py"), _SITE.encode())
        return self._env | {"PYTHONPATH": folder + os.pathsep + self._env["PYTHONPATH"]}

    @contextlib.contextmanager
    def _holding(self, files: Files) -> Iterator[dict[str, str]]:
        folder = os.path.join(self._aside, "version")
        os.makedirs(folder)
        with contextlib.ExitStack() as undo:
            undo.callback(shutil.rmtree, folder)
            for number, (path, data) in enumerate(files.items()):
                self._replace(path, data, os.path.join(folder, str(number)), undo)
            yield self._hiding([path for path, data in files.items() if data is None and path.endswith(".py")], folder)

    def run(self, argv: Sequence[str], files: Files, timeout: float) -> processes.Finished:
        """Runs the tests with `files` in place of the tree's, and then puts the tree's back."""
        program = argv[0]
        if os.sep in program and not os.path.exists(os.path.join(self._folder, program)):
            program = os.path.join(self._top, program)  # such as .venv/bin/pytest
        with self._holding(files) as env:
            try:
                return processes.run([program, *argv[1:]], self._folder, timeout, env=env)
            except (OSError, ValueError) as error:
                raise CannotStart(f"Cannot run {argv[0]!r}: {getattr(error, 'strerror', error)}") from error
