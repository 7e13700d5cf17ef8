"""`gates-bridge` on each client's recorded calls, against `python -c "import json"`."""

import tempfile
from pathlib import Path

from benchmarks.timing import against_python, show
from tests.clients.scene import PAYLOADS, payload
from tests.world import BIN, Machine

COMMANDS = ("pytest -q tests/test_app.py", "git status --short")


def ordinary_calls(clone, client):
    for command in COMMANDS:
        yield command.split(" -")[0], payload(clone, client, "shell", command=command)
    for kind in ("write", "edit", "patch", "read"):
        if (PAYLOADS / client / f"{kind}.json").exists():
            yield kind, payload(clone, client, kind)


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = Machine(Path(folder, "home"), "alice").new_repo(Path(folder, "project"))
        clone.commit({".gates/policy.toml": "version = 1\n", "new.txt": "hello\n"})
        for client in sorted(path.name for path in PAYLOADS.iterdir()):
            bridge = [BIN / "gates-bridge", "--client", client]
            for name, call in ordinary_calls(clone, client):
                assert clone.run(*bridge, stdin=call, code=0, real=True).output == ""
                ratio = against_python(clone, bridge, call.encode())
                show(f"bridge, {client}, {name} / python", ratio, "at most 1.3x")


if __name__ == "__main__":
    main()
