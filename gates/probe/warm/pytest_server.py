"""Talking to one warm pytest. inside/pytest_plugin.py is the other side."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from gates.probe.edit import all_applied
from gates.probe.hunks import Version
from gates.probe.python_file import Function, lines_of
from gates.probe.warm.runner import INSIDE
from gates.probe.workspace import Files, Workspace
from gates.system import forks
from gates.system.servers import Server

_PLUGIN = "gates_probe_pytest"
_PLUGIN_FILES = {
    f"{_PLUGIN}.py": os.path.join(INSIDE, "pytest_plugin.py"),
    "gates_probe_observer.py": os.path.join(INSIDE, "observer.py"),
    "gates_probe_preloader.py": os.path.join(INSIDE, "preloader.py"),
    "gates_probe_swapper.py": os.path.join(INSIDE, "swapper.py"),
    "gates_probe_forks.py": forks.__file__,
}


class Swap(NamedTuple):
    """A function's edited source, for inside/swapper.py."""

    path: str
    name: str
    line: int
    class_name: str
    source: str


class Request(NamedTuple):
    fresh: bool = False  # The code is imported again.
    swaps: Sequence[Swap] = ()
    tests: Sequence[str] = ()  # They run first, in this order.
    only: bool = False  # No others do.
    names: Sequence[str] | None = None  # Only the tests with one of these run.
    test_files: Sequence[str] | None = None
    keep_going: bool = False
    observe: bool = False
    in_company: bool = False  # If observed tests would share anything, none report.
    cpu_seconds: float | None = None
    seconds: float | None = None  # No test starts later.


class Report(NamedTuple):
    fresh: bool
    ran: list[str]
    passed: int
    failed: list[str]
    unloadable: list[str]
    observed: Any = None


class Spun(TimeoutError):
    """The fork was killed, well past its `cpu_seconds`. The server lives on."""


def _function_whose_body_holds(version: Version) -> Function | None:
    python, function = version.python, version.function()
    if python is None or function is None:
        return None
    first = function.node.body[0]
    body_start = python.span_of_lines(lines_of(first))[0]
    if first.lineno == function.node.lineno:
        body_start = python.span(first)[0]
    if body_start <= version.edit.start <= version.edit.end <= function.span[1]:
        return function
    return None


def swaps_for(versions: Sequence[Version], folder: str) -> list[Swap] | None:
    """None unless each edit is wholly inside a function's body."""
    edits = defaultdict(list)
    for version in versions:
        function = _function_whose_body_holds(version)
        if function is None or version.python is None:
            return None
        edits[version.path, version.python, function].append(version.edit)
    return [
        Swap(
            path=os.path.join(folder, path),
            name=function.node.name,
            line=function.lines.start,
            class_name="".join(function.classes[-1:]),
            source=python.decode(all_applied(python.text, own, function.span)),
        )
        for (path, python, function), own in edits.items()
    ]


def start_server(argv: Sequence[str], workspace: Workspace) -> Server:
    folder = os.path.join(workspace.beside, "plugin")
    os.makedirs(folder, exist_ok=True)
    for name, source in _PLUGIN_FILES.items():
        shutil.copyfile(source, os.path.join(folder, name))
    usual = {
        key: workspace.env.get(key, "") for key in ("PYTHONPATH", "PYTEST_PLUGINS")
    }
    env = workspace.env | {
        "GATES_PROBE_RESTORE": json.dumps(usual),
        "PYTHONPATH": os.pathsep.join(filter(None, [usual["PYTHONPATH"], folder])),
        "PYTEST_PLUGINS": f"{usual['PYTEST_PLUGINS']},{_PLUGIN}".lstrip(","),
    }
    return Server(workspace.command(argv), workspace.folder, env)


def collect(
    server: Server,
    workspace: Workspace,
    offered: Sequence[str],
    watched: dict[str, list[int]],
    timeout: float,
) -> Any:
    """A server's first request. Raises EOFError if it is of no use."""
    request = {
        "scratch": workspace.scratch + os.sep,
        "checkout": workspace.folder + os.sep,
        "watched": watched,
        "offered": offered,
        "test_files": offered,
    }
    greeting = server.ask(request, timeout)
    if not greeting["collected"]:
        server.close()
        raise EOFError
    return greeting


def run_in_a_fork(
    server: Server,
    workspace: Workspace,
    offered: Sequence[str],
    files: Files,
    request: Request,
    timeout: float,
) -> Report | None:
    """None if the fork ended without a report."""
    with workspace.holding(files) as held:
        report = os.path.join(held.folder, "report.json")
        message = request._asdict() | {
            "swaps": [swap._asdict() for swap in request.swaps],
            "offered": offered,
            "test_files": request.test_files or offered,
            "env": held.env | {"PYTEST_DEBUG_TEMPROOT": held.folder},
            "hider": held.hider,
            "report": report,
        }
        if server.ask(message, timeout) == "spun":
            raise Spun
        try:
            with open(report, "rb") as file:
                return Report(request.fresh, **json.load(file))
        except (OSError, ValueError):
            return None
