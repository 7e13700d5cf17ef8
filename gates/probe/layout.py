"""Where a project keeps things, from the names in its tree."""

import posixpath

from gates.repo.git import Repo
from gates.repo.listing import modes_by_path
from gates.repo.trees import REGULAR, SUBMODULE

_SOURCE_FOLDERS = ("src", "lib")
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml")


def _folders_of(path: str) -> list[str]:
    """From the top, which is "", down to the file's own."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


class Layout:
    def __init__(self, repo: Repo, tree: str) -> None:
        modes = modes_by_path(repo, tree)
        self.files = {path for path, mode in modes.items() if mode in REGULAR}
        self.submodules = [path for path, mode in modes.items() if mode == SUBMODULE]
        manifests = [path for path in self.files if path.endswith("/package.json")]
        self.node_projects = {"", *map(posixpath.dirname, manifests)}

    def _holds(self, folder: str, name: str) -> bool:
        return posixpath.join(folder, name) in self.files

    def _is_package(self, folder: str) -> bool:
        return self._holds(folder, "__init__.py")

    def project(self, path: str) -> str:
        """The nearest folder with a manifest."""
        for folder in reversed(_folders_of(path)):
            if any(self._holds(folder, name) for name in _MANIFESTS):
                return folder
        return ""

    def package(self, path: str) -> str | None:
        """The outermost source folder or Python package around a file.

        It is what an installed copy would stand in for.
        """
        folders = _folders_of(path)
        for folder in folders[folders.index(self.project(path)) + 1 :]:
            name = posixpath.basename(folder)
            if name in _SOURCE_FOLDERS or self._is_package(folder):
                return folder
        return None

    def has_module(self, folder: str, name: str) -> bool:
        inner = posixpath.join(folder, name)
        return f"{inner}.py" in self.files or self._is_package(inner)

    def import_root(self, path: str) -> str:
        """The folder that must be on Python's path for this file to be imported."""
        package = self.package(path)
        if package is None:
            return self.project(path)
        return posixpath.dirname(package) if self._is_package(package) else package
