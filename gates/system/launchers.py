"""Paths to our programs that go on working, for hooks and settings to name."""

import os
import shlex
import sys

from gates.system.files import write_atomically
from gates.system.invocation import in_hook_environment, script

LAUNCHERS = "~/.local/share/gates/bin"
_SCRIPTS = {"gates": "gates.cli", "gates-bridge": "gates.clients.bridge"}


def anywhere(program: str) -> str:
    """Shell text that runs one of our programs on any colleague's machine."""
    return f'exec "$(command -v {program} || echo {LAUNCHERS}/{program})"'


def write_program(path: str, text: str) -> None:
    write_atomically(path, os.fsencode(text))
    os.chmod(path, 0o755)


def _lasting_copy() -> str:
    """Where a hook's environment is copied to: `gc` deletes it after an update."""
    import hashlib
    from pathlib import Path

    digest = hashlib.sha256(sys.version.encode())
    for path in sorted(Path(__file__).parent.parent.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.read_bytes())
    folder = os.path.dirname(os.path.expanduser(LAUNCHERS))
    return os.path.join(folder, f"copy-{digest.hexdigest()[:12]}")


def lasting(name: str) -> str:
    """The path of `python` or one of our scripts, once `install_launchers` has run."""
    if in_hook_environment():
        return os.path.join(_lasting_copy(), "bin", name)
    return sys.executable if name == "python" else script(name)


def _copy_environment(copy: str) -> None:
    import shutil

    draft = f"{copy}.gates-tmp"
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(sys.prefix, draft, symlinks=True)
    # Both sh and Python read this opening. A `#!` line cannot hold a space.
    python = shlex.quote(lasting("python"))
    opening = f"#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n"
    for name, module in _SCRIPTS.items():
        body = f"from {module} import main\nraise SystemExit(main())\n"
        write_program(f"{draft}/bin/{name}", opening + body)
    os.rename(draft, copy)


def install_launchers() -> None:
    """Committed files fall back on these where gates is not on PATH."""
    if in_hook_environment() and not os.path.exists(_lasting_copy()):
        _copy_environment(_lasting_copy())
    for name in _SCRIPTS:
        path = os.path.join(os.path.expanduser(LAUNCHERS), name)
        write_program(path, f'#!/bin/sh\nexec {shlex.quote(lasting(name))} "$@"\n')
