"""Notes what each test does: which new lines it reaches, and what else it touches.

It runs in the project's Python. The changed functions get a marker before each
statement when they are imported, so no other code is slowed down.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from importlib.machinery import SourceFileLoader
from time import monotonic, process_time
from types import CodeType
from typing import Any

_MARKER = "__gates_reached__"
_RETURN_MARKER = "__gates_returned__"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SPAWNING = {"subprocess.Popen", "os.fork", "os.forkpty", "os.system", "os.posix_spawn"}
_SHARING = {"socket.bind", "socket.connect", "fcntl.flock", "fcntl.lockf"}
_FOLDERS_OF_DEVICES = ("/dev", "/dev/fd", "/dev/pts")  # /dev/shm holds files.
_WRITING = {"os.mkdir", "sqlite3.connect"}
_OF_INTEREST = {"open", *_WRITING, *_SPAWNING, *_SHARING}


def _call(marker: str, path: str, statement: ast.stmt) -> ast.Call:
    place = ast.Tuple([ast.Constant(path), ast.Constant(statement.lineno)], ast.Load())
    call = ast.Call(ast.Name(marker, ast.Load()), [place], [])
    for node in ast.walk(call):
        ast.copy_location(node, statement)
    return call


def _marked(path: str, statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Return) and statement.value:
        returned = _call(_RETURN_MARKER, path, statement)
        returned.args.append(statement.value)
        statement.value = returned
    marker = ast.Expr(_call(_MARKER, path, statement))
    return [ast.copy_location(marker, statement), statement]


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _add_markers(node: ast.AST, path: str, functions: set[int], inside: bool) -> None:
    """`functions` are the lines of the `def`s whose statements get one."""
    inside = inside or (isinstance(node, _FUNCTIONS) and node.lineno in functions)
    for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        _add_markers(clause, path, functions, inside)
    for field in ("body", "orelse", "finalbody"):
        block = getattr(node, field, [])
        marked: list[ast.stmt] = []
        for statement in block:
            _add_markers(statement, path, functions, inside)
            if inside and not _is_docstring(statement):
                marked += _marked(path, statement)
            else:
                marked.append(statement)
        block[:] = marked


class Observer:
    def __init__(self, scratch: str, watched: dict[str, list[int]]) -> None:
        """`watched` maps each changed file to the lines of its changed `def`s."""
        self._scratch = scratch
        self._watched = watched
        self._marked: set[str] = set()
        self._opened: set[str] = set()
        self._reached: set[tuple[str, int]] = set()
        self._with_a_value: set[tuple[str, int]] = set()
        self._events: set[str] = set()
        self._tests: dict[str, Any] = {}
        self._collecting = False
        self._listening = False
        self._in_company = False
        self._clocks = (0.0, 0.0)

    def start_collection(self) -> None:
        """The unedited scratch copy gets bytecode, which speeds up every later run."""
        self._collecting = self._listening = True
        setattr(builtins, _MARKER, self._reached.add)
        setattr(builtins, _RETURN_MARKER, self._note_return)
        sys.addaudithook(self._hear)
        sys.dont_write_bytecode = False
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if not (
                self._listening and self._watched.get(os.path.abspath(loader.path))
            ):
                return usual(loader, name)
            if len(self._watched) > 1:
                usual(loader, name)  # Its bytecode serves the versions of other files.
            return self._marked_code(loader)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def _marked_code(self, loader: SourceFileLoader) -> CodeType:
        path = os.path.abspath(loader.path)
        tree = ast.parse(loader.get_data(path), loader.path)
        _add_markers(tree, path, set(self._watched[path]), inside=False)
        self._marked.add(path)
        return compile(tree, loader.path, "exec", dont_inherit=True)

    def _note_return(self, place: tuple[str, int], value: object) -> object:
        if value is not None:
            self._with_a_value.add(place)
        return value

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _OF_INTEREST or not self._listening:
            return
        if event in _SPAWNING:
            self._note_event("spawns")
        elif event in _SHARING:
            self._note_event("shares")
        elif isinstance(args[0], (str, os.PathLike)):
            writes = event in _WRITING or args[2] & (os.O_WRONLY | os.O_RDWR)
            self._hear_file(os.path.abspath(args[0]), bool(writes))

    def _hear_file(self, path: str, writes: bool) -> None:
        if path in self._watched:
            self._opened.add(path)
        is_a_device = os.path.dirname(path) in _FOLDERS_OF_DEVICES
        if not writes or is_a_device or str(path).startswith(self._scratch):
            return
        if self._collecting and "__pycache__" in str(path):
            raise PermissionError("The probe writes no bytecode outside its scratch.")
        self._note_event("shares")

    def _note_event(self, event: str) -> None:
        if self._in_company:
            os._exit(0)  # An audit hook comes first, so nothing is touched yet.
        self._events.add(event)

    def note_skip(self) -> None:
        self._events.add("skips")

    def _take_notes(self) -> dict[str, Any]:
        notes = {"reached": list(self._reached), "events": list(self._events)}
        self._reached.clear()
        self._events.clear()
        return notes

    def end_collection(self) -> dict[str, Any]:
        self._collecting = self._listening = False
        sys.dont_write_bytecode = True
        return self._take_notes()

    def start_tests(self, in_company: bool) -> None:
        """In company, the process ends before it could disturb another run."""
        self._listening = True
        self._in_company = in_company
        self._clocks = (monotonic(), process_time())

    def end_test(self, name: str) -> None:
        if not self._listening:
            return
        wall, cpu = self._clocks
        self._clocks = (monotonic(), process_time())
        seconds = {"wall": self._clocks[0] - wall, "cpu": self._clocks[1] - cpu}
        self._tests[name] = {**seconds, **self._take_notes()}

    def end_tests(self, imported: list[str]) -> dict[str, Any]:
        self._listening = False
        used = self._opened.union(imported).intersection(self._watched)
        return {
            "tests": self._tests,
            "marked": list(self._marked),
            "used": list(used),
            "with_a_value": list(self._with_a_value),
        }
