"""`gates pii` on a usual commit, on a whole tree, and on one huge line."""

import json
import random
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.timing import against_python, seconds, show
from tests.world import BIN, POLICY, Machine

PII = [BIN / "gates", "pii"]
MB = 1_000_000


def real_code():
    """Python's standard library."""
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted(
        path for path in root.rglob("*.py") if "site-packages" not in path.parts
    )
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def huge_lines():
    chance = random.Random(1)
    people = [
        {"id": chance.randrange(10**9), "dob": f"19{chance.randrange(10, 99)}-03-14"}
        for _ in range(25_000)
    ]
    yield "letters", "x" * MB
    yield "digits", "".join(chance.choices("0123456789", k=MB))
    yield "fractions", ",".join(str(chance.random()) for _ in range(MB // 15))
    yield (
        "groups of four digits",
        " ".join(str(chance.randrange(1000, 9999)) for _ in range(MB // 4)),
    )
    yield (
        "SSNs",
        " ".join(
            f"{chance.randrange(100, 600)}-22-{chance.randrange(1000, 9999)}"
            for _ in range(MB // 11)
        ),
    )
    yield "JSON with birth dates", json.dumps(people)


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        clone, files = machine.new_repo(Path(folder, "code")), real_code()
        usual = ["json/decoder.py", "textwrap.py", "netrc.py", "uuid.py"]
        in_hook = {"GIT_INDEX_FILE": ".git/index"}
        for label, tree in (
            ("4", {name: files[name] for name in usual}),
            (f"{len(files):,}", files),
        ):
            clone.commit({**tree, ".gates/policy.toml": POLICY})
            clone.stage({name: files[name] + b"\nanswer = 42\n" * 20 for name in usual})
            ratio = against_python(clone, [*PII, *usual], env=in_hook)
            show(f"gates pii, 4 files changed among {label}", ratio, "target 3")
        taken = min(seconds(clone, [*PII, "--all"]) for _ in range(3))
        size = sum(map(len, files.values())) / MB
        show(
            f"gates pii --all, {size:.0f} MB of code",
            size / taken,
            "target 20",
            " MB/s",
        )
        clone.commit()
        for label, piece in huge_lines():
            clone.stage({"line.txt": piece[:MB] * 50})
            show(f"gates pii, a 50 MB line of {label}", seconds(clone, PII), unit=" s")


if __name__ == "__main__":
    main()
