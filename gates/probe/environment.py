"""Makes a scratch checkout ready to run: the project's tools, our copy of its code."""

import os
import posixpath
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from gates.probe.changed import Source
from gates.probe.layout import Layout
from gates.repo.git import Repo
from gates.repo.worktree_files import ignored_files
from gates.system.files import is_inside
from gates.system.processes import project_environment

_GENERATED = (".py", ".so", ".pyd", ".mo")
_IMPORTED = rb"(?m)^[ \t]*(?:from|import) ([\w.]+)"
_USUAL_VENVS = (".venv", "venv", "env")
_NODE_CACHES = (".cache", ".vite", ".tmp")
_FIXED = {
    # Bytecode is matched by size and second, which two versions can share.
    "PYTHONDONTWRITEBYTECODE": "1",
    "CI": "true",  # No watch mode, and no snapshot written in place of a failure.
    "NO_COLOR": "1",
}
_LEFT_OUT = (
    "UV_PROJECT_ENVIRONMENT",  # `uv run` would install the scratch copy into it.
    "PYTHONPYCACHEPREFIX",  # We could not set a file's bytecode aside.
)


def _is_venv(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def _venvs(top: str, projects: Sequence[str]) -> list[str]:
    """The active one first."""
    active = project_environment().get("VIRTUAL_ENV")
    found = [active] if active else []
    for project in dict.fromkeys([*projects, ""]):
        usual = [os.path.join(top, project, name) for name in _USUAL_VENVS]
        found += filter(_is_venv, usual)
    return found


def _editable_folders(venv: str) -> list[str]:
    return [
        os.fsdecode(line)
        for listing in Path(venv).glob("lib/*/site-packages/*.pth")
        for line in listing.read_bytes().splitlines()
        if line.startswith(b"/")
    ]


def _generated_files(repo: Repo, layout: Layout, modules: Sequence[str]) -> list[str]:
    """What an editable install makes in the changed packages, such as `_version.py`."""
    packages = set(filter(None, map(layout.package, modules)))
    return [
        path
        for path in ignored_files(repo, packages)
        if path.endswith(_GENERATED) and path not in layout.files
    ]


def _import_roots(
    layout: Layout, modules: Sequence[str], tests: Sequence[Source]
) -> list[str]:
    """Not a folder whose modules would hide installed ones, as `src.email` would."""
    imports = [name for test in tests for name in re.findall(_IMPORTED, test.new)]
    imported = {part.decode() for name in imports for part in name.split(b".")}

    def is_root(folder: str) -> bool:
        own = posixpath.basename(folder)
        if own in imported and not layout.has_module(folder, own):
            return False
        return not any(layout.has_module(folder, n) for n in sys.stdlib_module_names)

    roots = sorted(set(map(layout.import_root, modules)))
    return [*filter(is_root, roots), *map(layout.project, modules)]


class Environment:
    def __init__(
        self, repo: Repo, tree: str, code_paths: Sequence[str], tests: Sequence[Source]
    ) -> None:
        self.top = repo.top
        self.layout = layout = Layout(repo, tree)
        modules = sorted(path for path in code_paths if path.endswith(".py"))
        self._copied = [*_generated_files(repo, layout, modules), *layout.submodules]
        self._roots = _import_roots(layout, modules, tests)
        self._venvs = _venvs(repo.top, [layout.project(path) for path in modules])

    def program(self, name: str) -> str:
        """Of the work tree's programs, only one like .venv/bin/pytest is taken.

        A script there could run the tests there.
        """
        real = os.path.join(self.top, name)
        if os.sep in name and _is_venv(os.path.dirname(os.path.dirname(real))):
            return real
        return name

    def furnish(self, checkout: str) -> None:
        """Adds what the tests need and git does not hold."""
        for path in self._copied:
            self._copy(path, checkout)
        for project in self.layout.node_projects:
            self._link_modules(os.path.join(project, "node_modules"), checkout)

    def _scratch_twin(self, path: str, checkout: str) -> str:
        """The scratch copy of something in the work tree, or else `path` itself."""
        inner = os.path.relpath(os.path.realpath(path), self.top)
        if not is_inside(path, self.top) or "node_modules" in inner.split(os.sep):
            return path
        twin = os.path.normpath(os.path.join(checkout, inner))
        return twin if os.path.exists(twin) else path

    def _copy(self, path: str, checkout: str) -> None:
        real, ours = os.path.join(self.top, path), os.path.join(checkout, path)
        if os.path.isdir(real):
            no_git = shutil.ignore_patterns(".git")
            shutil.copytree(real, ours, True, no_git, dirs_exist_ok=True)
        elif os.path.isfile(real) and is_inside(ours, checkout):
            os.makedirs(os.path.dirname(ours), exist_ok=True)
            shutil.copy(real, ours)

    def _link_modules(self, path: str, checkout: str) -> None:
        """Package by package, since runners write caches beside them.

        A workspace's links then lead to our copy.
        """
        real, ours = os.path.join(self.top, path), os.path.join(checkout, path)
        if not os.path.isdir(real) or os.path.lexists(ours):
            return
        os.mkdir(ours)
        for name in os.listdir(real):
            if name.startswith("@"):
                self._link_modules(os.path.join(path, name), checkout)
            elif not name.startswith(_NODE_CACHES):
                target = self._scratch_twin(os.path.join(real, name), checkout)
                os.symlink(target, os.path.join(ours, name))

    def _python_path(self, inherited: str, checkout: str) -> str:
        """It comes before anything installed, and never leads into the work tree."""
        folders = [os.path.join(checkout, root) for root in self._roots]
        for entry in filter(None, inherited.split(os.pathsep)):
            folders.append(self._scratch_twin(os.path.join(self.top, entry), checkout))
        for venv in self._venvs:
            twins = [self._scratch_twin(e, checkout) for e in _editable_folders(venv)]
            folders += [twin for twin in twins if is_inside(twin, checkout)]
        return os.pathsep.join(dict.fromkeys(folders))

    def variables(self, checkout: str, temporary: str) -> dict[str, str]:
        env = project_environment()
        for name in _LEFT_OUT:
            env.pop(name, None)
        if self._venvs:
            env["VIRTUAL_ENV"] = self._venvs[0]
        programs = [os.path.join(checkout, "node_modules", ".bin")]
        programs += [os.path.join(venv, "bin") for venv in self._venvs]
        return env | {
            **_FIXED,
            "PATH": os.pathsep.join([*programs, *os.get_exec_path(env)]),
            "PWD": checkout,
            "TMPDIR": temporary,
            "PYTHONPATH": self._python_path(env.get("PYTHONPATH", ""), checkout),
            "CARGO_TARGET_DIR": os.path.join(temporary, "target"),
        }
