"""A session's start, with few and with many unpushed commits; then init and doctor."""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.timing import against_python, show
from tests.world import BIN, Machine


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        clone = Machine(Path(folder, "home"), "alice").new_repo(Path(folder, "project"))
        clone.gates("init")
        clone.commit()
        show(
            "gates init, repeated",
            against_python(clone, [BIN / "gates", "init"], runs=7),
        )
        show("gates doctor", against_python(clone, [BIN / "gates", "doctor"], runs=7))
        clone.git("remote", "add", "origin", clone.path)
        clone.git("fetch", "-q")
        payload = json.dumps(
            {"hook_event_name": "SessionStart", "cwd": str(clone.path)}
        ).encode()
        clone.run(BIN / "gates-bridge", stdin=payload.decode(), code=0)
        for commits in (0, 1000):
            for _ in range(commits):
                clone.commit()
            # The pause lets the last run's background audit end.
            ratio = against_python(
                clone,
                [BIN / "gates-bridge"],
                payload,
                runs=9,
                before=lambda: time.sleep(0.5),
            )
            show(f"SessionStart, {commits} unpushed commits", ratio)


if __name__ == "__main__":
    main()
