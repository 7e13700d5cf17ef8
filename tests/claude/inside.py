"""Process 1 of a test's namespace: serves a mock, runs one command, and prints JSON."""

import contextlib
import fcntl
import importlib
import json
import os
import pty
import pwd
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from pathlib import Path

from tests.world import ROOT


def main(spec):
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if os.getpid() != 1 or routes:
        sys.exit("refusing to run: not in a fresh namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    mock = importlib.import_module(spec["mock"]).Mock(
        spec["script"], spec["side_reply"]
    )
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    popen = {"cwd": spec["cwd"], "env": spec["env"]}
    with (
        _as_nobody(spec["folders"])
        if spec["unprivileged"]
        else contextlib.nullcontext({}) as user
    ):
        run = (_run_headless if spec["keys"] is None else _run_interactive)(
            spec, {**popen, **user}
        )
    json.dump({**run, "steps": mock.steps, "requests": mock.requests}, sys.stdout)


@contextlib.contextmanager
def _as_nobody(folders):
    """Lends the folders to an ordinary user, and yields Popen's options for them."""
    nobody = pwd.getpwnam("nobody")
    _make_reachable([sys.base_prefix, sys.prefix, ROOT, *folders])
    subprocess.run(
        ["chown", "-hR", f"{nobody.pw_uid}:{nobody.pw_gid}", *folders], check=True
    )
    try:
        yield {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    finally:
        subprocess.run(["chown", "-hR", "0:0", *folders], check=False)


def _make_reachable(folders):
    """In this namespace, swaps each private parent for one that holds just these."""
    handles = {Path(folder).resolve(): os.open(folder, os.O_PATH) for folder in folders}
    for folder, handle in sorted(handles.items()):
        for parent in reversed(folder.parents):
            if parent.exists() and not parent.stat().st_mode & 0o001:
                subprocess.run(
                    ["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", parent],
                    check=True,
                )
        if not folder.exists():
            folder.mkdir(parents=True)
            subprocess.run(
                [
                    "mount",
                    "--no-canonicalize",
                    "--bind",
                    f"/proc/1/fd/{handle}",
                    folder,
                ],
                check=True,
            )


def _run_headless(spec, popen):
    # Files, not pipes: a process that outlives the command would keep a pipe open.
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = subprocess.Popen(
            spec["argv"],
            **popen,
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
            text=True,
        )
        try:
            process.communicate(spec["stdin"], spec["timeout"])
        except subprocess.TimeoutExpired:
            process.kill()
        out.seek(0)
        err.seek(0)
        code = process.returncode
        return {
            "returncode": code,
            "stdout": out.read(),
            "stderr": err.read(),
            "timed_out": code is None,
        }


def _run_interactive(spec, popen):
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 160, 0, 0))
    client = subprocess.Popen(
        spec["argv"],
        **popen,
        stdin=device,
        stdout=device,
        stderr=device,
        start_new_session=True,
    )
    deadline = time.monotonic() + spec["timeout"]
    raw = bytearray()

    def read_for(seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            if select.select([terminal], [], [], 0.05)[0]:
                raw.extend(os.read(terminal, 65536))

    def screen(start=0):
        text = raw[start:].decode(errors="replace")
        text = re.sub(r"\x1b\[\d*[CG]", " ", text)
        return re.sub(
            r"\x1b\[[0-9;?<>=]*[A-Za-z]|\x1b\][^\x07]*\x07|\x1b[78(]B?", "", text
        )

    start, timed_out = 0, False
    for pattern, text in spec["keys"]:
        while not re.search(pattern, screen(start)) and not timed_out:
            timed_out = time.monotonic() > deadline or client.poll() is not None
            read_for(0.2)
        if timed_out:
            break
        read_for(1.5)
        start = len(raw)
        for piece in filter(
            None, re.split("(\r)", text)
        ):  # Enter apart, or it is a paste
            os.write(terminal, piece.encode())
            read_for(0.4)
    rc = client.poll()
    client.kill()
    return {"returncode": rc, "stdout": screen(), "stderr": "", "timed_out": timed_out}


if __name__ == "__main__":
    main(json.load(sys.stdin))
