"""Where a project keeps things, from the names in its tree."""

import posixpath
from collections.abc import Iterator

from gates.repo.git import Repo
from gates.repo.trees import REGULAR, SUBMODULE

_SOURCE_FOLDERS = ("src", "lib")
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml")


def folders_of(path: str) -> Iterator[str]:
    """From the top, which is "", down to the file's own."""
    parts = path.split("/")[:-1]
    return ("/".join(parts[:depth]) for depth in range(len(parts) + 1))


class Layout:
    def __init__(self, repo: Repo, tree: str) -> None:
        entries = [
            (entry.partition("\t")[2], entry[:6])
            for entry in repo.names("ls-tree", "-r", "-z", tree)
        ]
        self.files = {path for path, mode in entries if mode in REGULAR}
        self.submodules = [path for path, mode in entries if mode == SUBMODULE]
        self.node_projects = {
            "",
            *(
                posixpath.dirname(path)
                for path in self.files
                if path.endswith("/package.json")
            ),
        }

    def _holds(self, folder: str, name: str) -> bool:
        return posixpath.join(folder, name) in self.files

    def project(self, path: str) -> str:
        """The nearest folder with a manifest."""
        return max(
            (
                f
                for f in folders_of(path)
                if any(self._holds(f, name) for name in _MANIFESTS)
            ),
            default="",
        )

    def package(self, path: str) -> str | None:
        """The outermost source folder or Python package around a file: what an installation would stand in for."""
        inside = [
            folder
            for folder in folders_of(path)
            if len(folder) > len(self.project(path))
        ]
        return next(
            (
                f
                for f in inside
                if posixpath.basename(f) in _SOURCE_FOLDERS or self._is_package(f)
            ),
            None,
        )

    def _is_package(self, folder: str) -> bool:
        return self._holds(folder, "__init__.py")

    def has_module(self, folder: str, name: str) -> bool:
        return self._holds(folder, f"{name}.py") or self._is_package(
            posixpath.join(folder, name)
        )

    def import_root(self, path: str) -> str:
        """The folder that must be on Python's path for this file to be imported from here."""
        package = self.package(path)
        if package is None:
            return self.project(path)
        return posixpath.dirname(package) if self._is_package(package) else package
