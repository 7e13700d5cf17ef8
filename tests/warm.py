"""Runs our scripts in a process that has done the imports.

Starting Python and importing gates costs more than most commands do, and so does a
fork. So one worker runs the installed scripts in turn, each with its own arguments,
environment, folder and streams, and with all that gates had cached forgotten. A worker
that dies is replaced. Git's hooks, and threads, start real processes.
"""

import contextlib
import functools
import gc
import importlib
import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback

# What gates imports only when a command needs it.
LIBRARIES = (
    "concurrent.futures.thread",
    "cryptography.hazmat.primitives.asymmetric.ed25519",
    "cryptography.hazmat.primitives.serialization",
    "difflib",
    "git",
    "pathspec",
    "pre_commit.clientlib",
    "psutil",
    "rich.console",
    "rich.table",
    "tomli",
    "yaml",
)
LANG = "C.UTF-8"


def suits(env):
    """Whether Python would start in `env` just as the server did."""
    return env.get("LANG") == LANG and not any(
        name.startswith(("PYTHON", "LC_")) for name in env
    )


class Server:
    """The tests' end. It runs one command at a time."""

    def __init__(self, path):
        self.path = path
        self.process = None

    def _start(self):
        self.socket, theirs = socket.socketpair()
        self.answers = self.socket.makefile("rb")
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": self.path, "LANG": LANG, "HOME": os.devnull},
            )

    def stop(self):
        if self.process:
            self.answers.close()
            self.socket.close()
            self.process.wait()
            self.process = None

    def run(self, argv, cwd, env, stdin, timeout):
        """Returns the exit code, standard output and standard error."""
        if not self.process:
            self._start()
        with _text_file() as given, _text_file() as out, _text_file() as err:
            given.write(stdin or "")
            given.seek(0)
            request = pickle.dumps((argv, str(cwd), env))
            streams = [given.fileno(), out.fileno(), err.fileno()]
            socket.send_fds(self.socket, [len(request).to_bytes(4)], streams)
            self.socket.sendall(request)
            code = self._wait(timeout)
            out.seek(0)
            err.seek(0)
            return code, out.read(), err.read()

    def _wait(self, timeout):
        self.socket.settimeout(None)
        worker = int(self.answers.readline())
        self.socket.settimeout(timeout)
        try:
            return int(self.answers.readline())
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
            self.stop()
            raise


def _text_file():
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogateescape")


def _import_everything():
    """Returns gates' modules."""
    import gates

    ours = pkgutil.walk_packages(gates.__path__, "gates.", onerror=lambda name: None)
    for name in (*LIBRARIES, *(module.name for module in ours)):
        # A module that is broken fails again in the command that needs it.
        if not name.startswith("gates.screen.") and not name.endswith("__main__"):
            with contextlib.suppress(Exception):
                importlib.import_module(name)
    return [sys.modules[name] for name in sys.modules if name.startswith("gates.")]


def _caches_in(modules):
    values = [value for module in modules for value in vars(module).values()]
    return {value for value in values if hasattr(value, "cache_clear")}


def _take_streams(streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    as_python_does = functools.partial(open, encoding="utf-8", closefd=False)
    sys.stdin = as_python_does(0, errors="surrogateescape")
    sys.stdout = as_python_does(1, "w", errors="surrogateescape")
    sys.stderr = as_python_does(2, "w", buffering=1, errors="backslashreplace")


def _run_script(argv, cwd, env):
    """Does what `python SCRIPT` would, and returns the exit code."""
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update({name: os.fspath(value) for name, value in env.items()})
    tempfile.tempdir = None
    sys.argv = argv
    try:
        with open(argv[0]) as script:
            exec(script.read(), {"__name__": "__main__"})
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _clean_up(caches):
    """What the end of a process would have done."""
    sys.stdout.flush()
    sys.stderr.flush()
    for cache in caches:
        cache.cache_clear()
    sys.modules["gates.review.state"]._set_aside.clear()
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _work(tests, caches):
    os._exit = sys.exit  # The bridge leaves that way.
    while True:
        size, streams, _, _ = socket.recv_fds(tests, 4, 3)
        if not size:
            return
        request = pickle.loads(tests.recv(int.from_bytes(size), socket.MSG_WAITALL))
        tests.sendall(b"%d\n" % os.getpid())
        _take_streams(streams)
        code = _run_script(*request)
        _clean_up(caches)
        tests.sendall(b"%d\n" % code)


def _serve():
    """Until the tests hang up."""
    tests = socket.socket(fileno=os.dup(0))
    caches = _caches_in(_import_everything())
    gc.freeze()
    while worker := os.fork():
        _, status = os.waitpid(worker, 0)
        tests.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))
    _work(tests, caches)


if __name__ == "__main__":
    leave = os._exit
    with contextlib.suppress(ConnectionError, KeyboardInterrupt):
        _serve()
    leave(0)
