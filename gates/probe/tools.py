"""Makes a scratch checkout ready to run: with the project's own tools, loading the scratch copy of the code."""

import os
import posixpath
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from gates.probe.changed import Changed
from gates.probe.layout import Layout
from gates.repo.git import Repo
from gates.repo.scratch import is_inside
from gates.system.processes import project_environment

_BUILT = (".py", ".so", ".pyd", ".mo")
_IMPORTED = rb"(?m)^[ \t]*(?:from|import) ([\w.]+)"


def _is_venv(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def _editable_folders(venv: str) -> list[str]:
    listings = Path(venv).glob("lib/*/site-packages/*.pth")
    return [
        os.fsdecode(line)
        for file in listings
        for line in file.read_bytes().splitlines()
        if line.startswith(b"/")
    ]


def _built_files(repo: Repo, layout: Layout, modules: Sequence[str]) -> list[str]:
    """What an editable install generates inside the changed Python packages, such as `_version.py`."""
    packages = set(filter(None, map(layout.package, modules)))
    if not packages:
        return []
    ignored = repo.names(
        "--literal-pathspecs",
        "ls-files",
        "-z",
        "-o",
        "-i",
        "--exclude-standard",
        "--",
        *packages,
    )
    return [
        path for path in ignored if path.endswith(_BUILT) and path not in layout.files
    ]


def _import_roots(
    layout: Layout, modules: Sequence[str], changed: Changed
) -> list[str]:
    """Not a folder that is itself imported, as in `import src.email`: its modules would hide installed ones."""
    imports = (
        name for test in changed.tests for name in re.findall(_IMPORTED, test.new)
    )
    imported = {part.decode() for name in imports for part in name.split(b".")}

    def is_root(folder: str) -> bool:
        own = posixpath.basename(folder)
        is_imported = own in imported and not layout.has_module(folder, own)
        return not (
            is_imported
            or any(layout.has_module(folder, name) for name in sys.stdlib_module_names)
        )

    return [
        *filter(is_root, sorted(set(map(layout.import_root, modules)))),
        *map(layout.project, modules),
    ]


class Tools:
    def __init__(self, repo: Repo, layout: Layout, changed: Changed) -> None:
        self.top, self.layout = repo.top, layout
        modules = sorted(
            file.path for file in changed.code if file.path.endswith(".py")
        )
        self._copied = [*_built_files(repo, layout, modules), *layout.submodules]
        self._roots = _import_roots(layout, modules, changed)
        projects = dict.fromkeys([*map(layout.project, modules), ""])
        usual = (
            os.path.join(self.top, project, name)
            for project in projects
            for name in (".venv", "venv", "env")
        )
        self._venvs = [
            *filter(None, [project_environment().get("VIRTUAL_ENV")]),
            *filter(_is_venv, usual),
        ]

    def program(self, name: str) -> str:
        """Of the work tree's programs, only one like .venv/bin/pytest: a script there could run the tests there."""
        real = os.path.join(self.top, name)
        return (
            real
            if os.sep in name and _is_venv(os.path.dirname(os.path.dirname(real)))
            else name
        )

    def furnish(self, checkout: str) -> None:
        """Adds what the tests need and git does not hold."""
        for path in self._copied:
            self._copy(path, checkout)
        for project in self.layout.node_projects:
            self._link_modules(os.path.join(project, "node_modules"), checkout)

    def _twin(self, path: str, checkout: str) -> str:
        """The scratch copy of something in the work tree, if there is one."""
        inner = os.path.relpath(os.path.realpath(path), self.top)
        twin = os.path.normpath(os.path.join(checkout, inner))
        is_source = is_inside(path, self.top) and "node_modules" not in inner.split(
            os.sep
        )
        return twin if is_source and os.path.exists(twin) else path

    def _copy(self, path: str, checkout: str) -> None:
        real, ours = os.path.join(self.top, path), os.path.join(checkout, path)
        if os.path.isdir(real):
            shutil.copytree(
                real,
                ours,
                symlinks=True,
                ignore=shutil.ignore_patterns(".git"),
                dirs_exist_ok=True,
            )
        elif os.path.isfile(real) and is_inside(ours, checkout):
            os.makedirs(os.path.dirname(ours), exist_ok=True)
            shutil.copy(real, ours)

    def _link_modules(self, path: str, checkout: str) -> None:
        """Package by package: runners write caches beside them, and a workspace's links must lead to our copy."""
        real, ours = os.path.join(self.top, path), os.path.join(checkout, path)
        if not os.path.isdir(real) or os.path.lexists(ours):
            return
        os.mkdir(ours)
        for name in os.listdir(real):
            if name.startswith("@"):
                self._link_modules(os.path.join(path, name), checkout)
            elif not name.startswith((".cache", ".vite", ".tmp")):
                os.symlink(
                    self._twin(os.path.join(real, name), checkout),
                    os.path.join(ours, name),
                )

    def _python_path(self, inherited: str, checkout: str) -> str:
        """PYTHONPATH comes before anything installed. What would lead into the work tree leads to our copy."""
        roots = [os.path.join(checkout, root) for root in self._roots]
        given = [
            self._twin(os.path.join(self.top, entry), checkout)
            for entry in inherited.split(os.pathsep)
            if entry
        ]
        editable = [
            self._twin(entry, checkout)
            for venv in self._venvs
            for entry in _editable_folders(venv)
        ]
        return os.pathsep.join(
            dict.fromkeys(
                [*roots, *given, *(e for e in editable if is_inside(e, checkout))]
            )
        )

    def environment(self, checkout: str, temporary: str) -> dict[str, str]:
        env = project_environment()
        env.pop(
            "UV_PROJECT_ENVIRONMENT", None
        )  # `uv run` would install the scratch copy into it.
        tools = [
            os.path.join(checkout, "node_modules", ".bin"),
            *(os.path.join(venv, "bin") for venv in self._venvs),
        ]
        return (
            env
            | {
                **({"VIRTUAL_ENV": self._venvs[0]} if self._venvs else {}),
                "PATH": os.pathsep.join([*tools, *os.get_exec_path(env)]),
                "PWD": checkout,
                "TMPDIR": temporary,
                "PYTHONPATH": self._python_path(env.get("PYTHONPATH", ""), checkout),
                "PYTHONDONTWRITEBYTECODE": "1",  # Bytecode is matched by size and second, which two versions can share.
                "CARGO_TARGET_DIR": os.path.join(temporary, "target"),
                "CI": "true",  # No watch mode, and no snapshot written in place of a failure.
                "NO_COLOR": "1",
            }
        )
