"""Runs our scripts in forked children of one process that has done the imports.

Starting Python and importing gates costs more than most commands do. A child runs
the installed script with its own arguments, environment, folder and streams. The
server runs no command itself, so no child sees anything of another.
"""

import atexit
import contextlib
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
import threading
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
        child = int(self.answers.readline())
        self.socket.settimeout(timeout)
        try:
            return int(self.answers.readline())
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            self.stop()
            raise


def _text_file():
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogateescape")


def _import_everything():
    import gates

    ours = pkgutil.walk_packages(gates.__path__, "gates.", onerror=lambda name: None)
    for name in (*LIBRARIES, *(module.name for module in ours)):
        if name.startswith("gates.screen.") or name.endswith("__main__"):
            continue
        # A module that is broken fails again in the command that needs it.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()


def _run_script(argv, cwd, env, streams):
    """In the child: does what `python SCRIPT` would, and returns the exit code."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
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


def _exit(code):
    """Python's own exit, less the slow freeing of every object."""
    try:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)


def _serve():
    tests = socket.socket(fileno=os.dup(0))
    _import_everything()
    while True:
        size, streams, _, _ = socket.recv_fds(tests, 4, 3)
        if not size:
            return
        request = pickle.loads(tests.recv(int.from_bytes(size), socket.MSG_WAITALL))
        child = os.fork()
        if child == 0:
            tests.close()
            _exit(_run_script(*request, streams))
        for stream in streams:
            os.close(stream)
        tests.sendall(b"%d\n" % child)
        _, status = os.waitpid(child, 0)
        tests.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError, KeyboardInterrupt):
        _serve()
    os._exit(0)
