"""Makes the modules that a version lacks missing everywhere.

Python would fall back on an installed copy. This runs in the project's Python, as
`sitecustomize`, with the endings of those modules' paths in gone.json beside it.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import PathFinder
from typing import Any

_HERE = os.path.dirname(__file__)


def _hide(endings: tuple[str, ...]) -> None:
    def refuse(event: str, args: tuple[Any, ...]) -> None:
        if event != "exec":
            return
        path = getattr(args[0], "co_filename", "")
        if path.endswith(".py") and os.path.realpath(path).endswith(endings):
            raise ModuleNotFoundError("The base has no " + path)

    sys.addaudithook(refuse)


def _run_the_projects_own() -> None:
    others = [entry for entry in sys.path if entry != _HERE]
    spec: Any = PathFinder.find_spec("sitecustomize", others)
    if spec:
        names = {"__name__": "sitecustomize", "__file__": spec.origin}
        exec(spec.loader.get_code("sitecustomize"), names)


with open(os.path.join(_HERE, "gone.json"), encoding="ascii") as _file:
    _hide(tuple(json.load(_file)))
if __name__ == "sitecustomize":
    _run_the_projects_own()
