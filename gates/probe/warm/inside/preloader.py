"""Imports ahead of the forks what is not the project's. It runs in its Python."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from typing import Any


class _NeedsTheProject(BaseException):
    """Not an ImportError, which a module may take for an answer."""


class _Barrier:
    """A finder that lets none of the project's modules be imported."""

    def __init__(self, names: list[str]) -> None:
        self._names = set(names)

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._names:
            raise _NeedsTheProject


def module_files() -> dict[str, str]:
    """By name, for those imported so far."""
    files = {}
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), type(sys)):
            # Not `getattr`, which would make a lazy module load itself.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                files[name] = os.path.abspath(file)
    return files


def files_under(folder: str) -> list[str]:
    return [path for path in module_files().values() if path.startswith(folder)]


def forget(folder: str) -> None:
    """The modules from there will be imported again."""
    for name, path in module_files().items():
        if path.startswith(folder):
            del sys.modules[name]


def preload(files: dict[str, str], scratch: str) -> None:
    """`files` is what `module_files` gave once the tests were collected."""
    ours = [name for name, path in files.items() if path.startswith(scratch)]
    barrier: Any = _Barrier(ours)
    sys.meta_path.insert(0, barrier)
    for name in files:
        if name not in sys.modules:
            with contextlib.suppress(BaseException):
                importlib.import_module(name)
    sys.meta_path.remove(barrier)
