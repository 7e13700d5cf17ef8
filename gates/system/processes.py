"""Running the project's programs with a time limit, leaving no process behind."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple, TypeVar

from gates.system.files import MB
from gates.system.invocation import in_hook_environment

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Stream = IO[bytes] | int  # a file, subprocess.PIPE or subprocess.DEVNULL

TERMINATE = signal.SIGTERM  # what `kill` sends
OUTPUT_LIMIT = 8 * MB
_USERS_GIT_SETTINGS = (
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
    "GIT_SSH",
    "GIT_SSL",
)
# Leads the command's process group, and ends the group when our end of its pipe
# closes, as it does even if we are killed.
_WATCHER = ("/bin/sh", "-c", "read _; kill -s KILL 0")

_running: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()
# A block that ends meanwhile must wait, or its watcher would cut the tidying short.
_tidying_up = threading.Lock()


class Finished(NamedTuple):
    code: int | None  # None when it ran out of time
    stdout: bytes  # the last OUTPUT_LIMIT bytes of each
    stderr: bytes
    seconds: float


def project_environment() -> dict[str, str]:
    """Our environment, without what git and the hook framework added to it."""
    env = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_USERS_GIT_SETTINGS)
        or not name.startswith(("GIT_", "PRE_COMMIT"))
    }
    if in_hook_environment():
        ours = os.path.realpath(sys.prefix)
        kept = [
            folder
            for folder in os.get_exec_path()
            if os.path.realpath(os.path.dirname(folder)) != ours
        ]
        env["PATH"] = os.pathsep.join(kept)
        if os.path.realpath(env.get("VIRTUAL_ENV", "")) == ours:
            del env["VIRTUAL_ENV"]
    return env


@contextlib.contextmanager
def exit_on_signals() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP unwind the stack, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Only the main thread may set a handler.
        return
    fatal = [
        number
        for number in (signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def stop(process: subprocess.Popen[bytes]) -> None:
    """With all that it started."""
    with _tidying_up:
        if process.returncode is None:
            # Only now, since psutil is slow to import.
            from gates.system.descendants import interrupt_then_kill

            interrupt_then_kill(process.pid)


@contextlib.contextmanager
def supervised(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    stdin: Stream,
    stdout: Stream,
    stderr: Stream,
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that ends, with all that it started, when the block does or we do."""
    nowhere = subprocess.DEVNULL
    with (
        subprocess.Popen(
            _WATCHER,
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            process_group=0,
        ) as watcher,
        subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            process_group=watcher.pid,
        ) as process,
    ):
        _running.add(process)
        try:
            _raise_if_stopping()
            yield process
        finally:
            _running.discard(process)
            stop(process)
            process.wait()
    _raise_if_stopping()


def _raise_if_stopping() -> None:
    if _stopping.is_set():
        raise KeyboardInterrupt


@contextlib.contextmanager
def stopped_after(
    process: subprocess.Popen[bytes], seconds: float
) -> Iterator[threading.Event]:
    """Stops it if the block takes longer, and then sets the event."""
    late = threading.Event()

    def give_up() -> None:
        late.set()
        stop(process)

    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), give_up)
    try:
        timer.start()
        yield late
    finally:
        timer.cancel()


def wait(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    """Its exit code, or None if it had to be stopped."""
    with stopped_after(process, timeout) as late:
        process.wait()  # `wait(timeout)` polls, and so wakes late.
    return None if late.is_set() else process.returncode


def _tail(file: IO[bytes]) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - OUTPUT_LIMIT))
    return file.read(OUTPUT_LIMIT)


def run(
    argv: Sequence[str],
    cwd: str,
    timeout: float,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> Finished:
    """`env` is the whole environment, by default the project's.

    Raises OSError if the program cannot start.
    """
    env = project_environment() if env is None else env
    # Files, not pipes: a grandchild that keeps a pipe open would keep us waiting.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin)
        given.seek(0)
        with supervised(argv, cwd, env, given, out, err) as process:
            start = time.monotonic()
            code = wait(process, timeout)
            seconds = time.monotonic() - start
        return Finished(code, _tail(out), _tail(err), seconds)


def in_parallel(
    work: Callable[[Item], Answer], items: Iterable[Item], workers: int
) -> list[Answer]:
    """Calls `work` on each item, in threads, and gives the answers in order.

    An error or Ctrl-C ends every command that `run` started.
    """
    from concurrent.futures import ThreadPoolExecutor, as_completed

    with exit_on_signals():
        pool = ThreadPoolExecutor(max(1, workers))
        try:
            futures = [pool.submit(work, item) for item in items]
            for future in as_completed(futures):
                future.result()
            return [future.result() for future in futures]
        except BaseException:
            _stopping.set()
            for process in list(_running):
                stop(process)
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            _stopping.clear()
