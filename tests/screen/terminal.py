"""`gates review-record` on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

from tests.world import BIN

BLACK, WHITE = b"0000/0000/0000", b"ffff/ffff/ffff"


class Terminal:
    """It answers the question about its background colour, as a real one does."""

    def __init__(self, clone, env=None, size=(80, 24), background=BLACK):
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *size[::-1], 0, 0))
        self._background = background
        self._unread = self.output = b""
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._process = subprocess.Popen(
            [BIN / "gates", "review-record"],
            cwd=clone.path,
            env=clone.machine.env | usual | (env or {}),
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def _read(self):
        """False at the end."""
        assert select.select([self._ours], [], [], 60)[0], self.output[-2000:]
        try:
            data = os.read(self._ours, 65536)
        except OSError:  # Linux reports the end of a terminal as an error.
            return False
        if b"\x1b]11;?" in data:
            os.write(self._ours, b"\x1b]11;rgb:%s\x1b\\\x1b[?62c" % self._background)
        self._unread += data
        self.output += data
        return data != b""

    def wait_for(self, text):
        while text.encode() not in self._unread:
            assert self._read(), self.output[-2000:]
        self._unread = self._unread.partition(text.encode())[2]

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def terminate(self):
        self._process.terminate()

    def exit_code(self):
        while self._read():
            pass
        return self._process.wait()
