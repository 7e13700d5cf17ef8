"""A program that stays alive to answer requests, on its standard input and output."""

import contextlib
import json
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from gates.system import processes
from gates.system.forks import MARK

_SECONDS_TO_END = 2.0


class Server:
    """It must end when its input does. Raises OSError if it cannot start."""

    def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> None:
        self._cleanup = contextlib.ExitStack()
        self._process = self._cleanup.enter_context(
            processes.supervised(
                argv,
                cwd,
                env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout

    def ask(self, request: Mapping[str, Any], timeout: float) -> Any:
        """Raises TimeoutError or EOFError, and then the server is closed."""
        mark = MARK.encode()
        with (
            processes.stopped_after(self._process, timeout) as late,
            contextlib.suppress(BrokenPipeError),
        ):
            self._requests.write(mark + json.dumps(request).encode() + b"\n")
            self._requests.flush()
            for line in self._replies:
                is_a_reply = line.startswith(mark) and line.endswith(b"\n")
                if is_a_reply and not late.is_set():
                    return json.loads(line.removeprefix(mark))
        self.close()
        raise TimeoutError if late.is_set() else EOFError

    def let_end(self) -> None:
        """Does not wait, so that several servers can end at the same time."""
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()

    def close(self) -> None:
        """It gets a moment to tidy up. Then it is stopped, with all that it started."""
        with self._cleanup, processes.stopped_after(self._process, _SECONDS_TO_END):
            self.let_end()
            self._process.wait()
