"""Turns the project's pytest command into a server. It runs in the project's Python.

The command stops once pytest and its plugins are loaded, and forks from there:

- once for a *collector*, which goes on to import and collect the tests. It then forks
  for each request, and swaps one function's code;
- for each *fresh* request, whose edit must be there while the code is imported.

Either way it is pytest's own loop that runs the tests.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import atexit
import fnmatch
import gc
import glob
import importlib
import inspect
import json
import os
import runpy
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.config import parse_warning_filter

if TYPE_CHECKING:
    from gates.probe.warm.inside import observer, preloader, swapper
    from gates.system import forks
else:
    import gates_probe_forks as forks
    import gates_probe_observer as observer
    import gates_probe_preloader as preloader
    import gates_probe_swapper as swapper


class _State:
    """What this process, whichever fork it is, has been asked and has seen."""

    def __init__(self) -> None:
        self.request: dict[str, Any] = {}
        self.entered = 0.0  # when this fork began
        self.channel: forks.Channel | None = None  # only in the collector
        self.observer: observer.Observer | None = None
        self.test_files: list[str] = []
        self.ran: list[str] = []
        self.is_in_a_test = False  # or in its setup, but not in its teardown
        self.passed = 0
        self.failed: dict[str, None] = {}
        self.unloadable: list[str] = []


_state = _State()


def _stay_in_one_process(config: pytest.Config, args: list[str]) -> None:
    """And leave out coverage, which is slow and would write a report each time."""
    if config.pluginmanager.hasplugin("xdist"):
        args.append("-n0")
    if config.pluginmanager.hasplugin("pytest_cov"):
        args.append("--no-cov")
        config.known_args_namespace.no_cov = True


def _leave_assertions_plain(config: pytest.Config) -> None:
    """Rewriting them only words failures, and is much of what collecting costs."""
    rewriter: object = config.pluginmanager.rewrite_hook
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not rewriter]


def _forget_the_project(config: pytest.Config, checkout: str) -> None:
    """pytest imports the class that a warning filter names, before any fork.

    A plugin has to stay, and a compiled module cannot be loaded twice.
    """
    files = preloader.files_under(checkout)
    plugins = map(inspect.getmodule, config.pluginmanager.get_plugins())
    has_a_plugin = any(getattr(one, "__file__", None) in files for one in plugins)
    if files and not has_a_plugin and all(path.endswith(".py") for path in files):
        preloader.forget(checkout)
        parse_warning_filter.cache_clear()


def _enter_version(request: dict[str, Any]) -> None:
    _state.request = request
    _state.entered = time.monotonic()
    os.environ.update(request["env"])
    importlib.invalidate_caches()


def _become_collector(request: dict[str, Any], channel: forks.Channel) -> None:
    _state.request = request
    _state.channel = channel
    _state.observer = observer.Observer(request["scratch"], request["watched"])
    _state.observer.start_collection()
    gc.disable()  # until the tests are collected


def _serve(config: pytest.Config) -> None:
    """Returns only in a fork, which then goes on as pytest."""
    gates = forks.take_standard_streams()
    forks.on_ctrl_c()  # That is how gates stops tests.
    first = gates.receive()
    if first is None:
        os._exit(0)
    _forget_the_project(config, first["checkout"])
    gc.freeze()  # Or each fork's first collection would copy the whole heap.
    collector_id, collector = forks.fork_with_channel()
    if collector_id == 0:
        gates.close()
        _become_collector(first, collector)
        return
    preloaded = preloader.files_under(first["scratch"])
    collected = collector.receive()
    seconds = time.process_time()
    gates.send({"preloaded": preloaded, "collected": collected, "cpu_seconds": seconds})
    for request in gates:
        if not request["fresh"]:
            collector.send(request)
            gates.send(collector.receive())
            continue
        if "modules" in collected:
            preloader.preload(collected.pop("modules"), first["scratch"])
            gc.freeze()
        ending = forks.fork_and_wait(request["cpu_seconds"])
        if ending is None:
            gates.close()
            collector.close()
            _enter_version(request)
            if request["hider"]:
                runpy.run_path(request["hider"])
            return
        gates.send(ending)
    collector.close()
    os.waitpid(collector_id, 0)
    os._exit(0)


def _write_report(**more: Any) -> None:
    report = {
        "ran": _state.ran,
        "passed": _state.passed,
        "failed": list(_state.failed),
        "unloadable": _state.unloadable,
    }
    with open(_state.request["report"], "w", encoding="ascii") as file:
        json.dump({**report, **more}, file)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Iterator[None]:
    os.environ.update(json.loads(os.environ.pop("GATES_PROBE_RESTORE")))
    if not os.environ["PYTEST_PLUGINS"]:
        del os.environ["PYTEST_PLUGINS"]
    _stay_in_one_process(early_config, args)
    _leave_assertions_plain(early_config)
    _serve(early_config)
    atexit.register(os._exit, 0)  # It runs last, and saves tearing the modules down.
    outcome: Any = yield
    if outcome.excinfo and _state.channel is None:
        _state.unloadable.append("conftest.py")
        _write_report()


def _is_under_testpaths(config: pytest.Config, path: Path) -> bool:
    if config.invocation_params.dir != config.rootpath:
        return True
    patterns = config.getini("testpaths")
    found = [name for one in patterns for name in glob.glob(one, recursive=True)]
    roots = {Path(name).absolute() for name in found}
    return not roots or not roots.isdisjoint([path, *path.parents])


def _would_collect(session: pytest.Session, name: str) -> bool:
    """pytest takes any file that it is handed, even one that it would pass over."""
    config = session.config
    path = Path(name).absolute()
    patterns = config.getini("python_files")
    if not any(fnmatch.fnmatch(str(path), f"*/{one}") for one in patterns):
        return False
    if path.name.startswith("conftest.") or not _is_under_testpaths(config, path):
        return False
    return not any(
        session.gethookproxy(step.parent).pytest_ignore_collect(
            collection_path=step, config=config
        )
        for step in (path, *path.parents)
        if config.rootpath in step.parents
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> bool | None:
    config = session.config
    if _state.request.get("keep_going"):
        config.option.maxfail = 0
    offered, wanted = _state.request["offered"], _state.request["test_files"]
    if not offered:
        return None
    _state.test_files = [name for name in wanted if _would_collect(session, name)]
    if not _state.test_files:
        session.items = []
        return True
    others = [word for word in config.args if word not in offered]
    config.args[:] = [*others, *_state.test_files]
    return None


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        _state.unloadable.append(report.nodeid)
        if _state.channel is None:
            _write_report()  # pytest may stop here.


def _serve_collected(session: pytest.Session, gates: forks.Channel) -> bool:
    """True in a fork that is to run tests. False when there are no more requests."""
    assert _state.observer
    functions = swapper.index_functions(_state.request["scratch"])
    gc.freeze()
    gc.enable()
    usable = not session.testsfailed and threading.active_count() == 1
    gates.send(
        {
            "usable": usable,  # A fork would lose the other threads.
            "test_files": _state.test_files,
            "tests": [item.nodeid for item in session.items],
            "cpu_seconds": time.process_time(),
            "modules": preloader.module_files(),
            **_state.observer.end_collection(),
        }
    )
    for request in gates:
        ending = forks.fork_and_wait(request["cpu_seconds"])
        if ending is not None:
            gates.send(ending)
            continue
        gates.close()
        _enter_version(request)
        if request["observe"]:
            _state.observer.start_tests(request["in_company"])
        if not all(swapper.swap(functions, **swap) for swap in request["swaps"]):
            os._exit(0)
        return True
    return False


def _choose_tests(session: pytest.Session) -> None:
    request = _state.request
    places = {name: place for place, name in enumerate(request["tests"])}
    items = session.items
    if request["only"]:
        items = [item for item in items if item.nodeid in places]
    if request["names"] is not None:
        names = set(request["names"])
        items = [item for item in items if item.name.partition("[")[0] in names]
    session.items = sorted(items, key=lambda item: places.get(item.nodeid, len(places)))
    options = session.config.option
    options.maxfail = 0 if request["keep_going"] else 1
    options.continue_on_collection_errors = request["keep_going"]
    options.tbstyle = "no"  # Nobody reads it, and it takes longer than most tests.


def _stop_tidily_on_ctrl_c(session: pytest.Session) -> None:
    """KeyboardInterrupt would cut a teardown short, and skip unittest's `tearDown`."""

    def stop(*_: object) -> None:
        session.shouldstop = "stopped"
        if _state.is_in_a_test:
            raise SystemExit("stopped")

    forks.on_ctrl_c(stop)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> Iterator[None]:
    if _state.channel and not _serve_collected(session, _state.channel):
        session.items = []
        yield
        return
    _choose_tests(session)
    _stop_tidily_on_ctrl_c(session)
    yield
    if _state.channel is None:
        _write_report()
        gc.freeze()
        return
    # The fixtures are this fork's to tear down, and the session is the collector's.
    runner: Any = session.config.pluginmanager.get_plugin("runner")
    try:
        runner.pytest_sessionfinish(session)
    finally:
        observed = None
        if _state.observer and _state.request["observe"]:
            observed = _state.observer.end_tests(
                list(preloader.module_files().values())
            )
        _write_report(observed=observed)
        os._exit(0)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    _state.ran.append(item.nodeid)
    _state.is_in_a_test = True
    yield
    seconds = _state.request["seconds"]
    if seconds and time.monotonic() > _state.entered + seconds:
        item.session.shouldstop = "out of time"
    if _state.observer:
        _state.observer.end_test(item.nodeid)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure() -> None:
    """Python would wait for ever for a thread that a failed test left behind."""
    if _state.failed and threading.active_count() > 1:
        os._exit(0)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    _state.is_in_a_test = report.when == "setup" and report.passed
    if report.failed:
        _state.failed[report.nodeid] = None
    elif report.passed and report.when == "call":
        _state.passed += 1
    elif report.skipped and _state.observer and not hasattr(report, "wasxfail"):
        _state.observer.note_skip()


def pytest_exception_interact(node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
    if call.excinfo and call.excinfo.errisinstance((ImportError, SyntaxError)):
        _state.unloadable.append(node.nodeid)
