"""The probe on a pytest project's latest tests-and-code commits: is it right, what does it add, and beside mutmut?

    python -m benchmarks.probe [CLONE [COMMITS]]

The clone is copied, never changed. Activate an environment that can run its tests; mutmut is timed if it is there.
With no clone it measures sample-repo with the demo's changes.
"""

import ast
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import show
from gates.change.kinds import CODE, TEST, path_kind
from gates.system import processes
from tests.world import BIN, ROOT, Clone, Machine

POLICY = (
    'version = 1\n[probe]\ncommand = ["pytest", "-q", "-x", "{tests}"]\nbudget = 600\n'
)
HUNG = 60  # seconds
MUTMUT_PATIENCE = 4  # It is stopped at this many times the probe's time.


def sample(machine, folder):
    clone = machine.new_repo(folder)
    for source in (ROOT / "sample-repo", *sorted((ROOT / "demo/changes").iterdir())):
        shutil.copytree(
            source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
        clone.git("add", "--all")
        clone.commit()
    return clone


def passes(clone, tests):
    env = {
        "PYTHONPATH": f"{clone.path}/src{os.pathsep}{clone.path}",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    return (
        processes.run(
            ["pytest", "-q", "-x", *tests],
            str(clone.path),
            HUNG,
            env=clone.machine.env | env,
        ).code
        == 0
    )


def usable_commits(clone):
    """Newest first, each checked out, with its code and test files: those whose changed tests pass here."""
    for commit in clone.git(
        "rev-list", "--no-merges", "--min-parents=1", "HEAD"
    ).split():
        paths = clone.git(
            "diff-tree", "-r", "--name-only", f"{commit}^", commit
        ).splitlines()
        code = [path for path in paths if path_kind(path) == CODE]
        tests = [
            path
            for path in paths
            if path_kind(path) == TEST and Path(path).match("test_*.py")
        ]
        if code and tests:
            clone.git("checkout", "-qf", commit)
            tests = [path for path in tests if (clone.path / path).exists()]
            if tests and passes(clone, tests):
                yield commit, code, tests


def fails_on_base(clone, code, tests):
    clone.git("restore", "--source=HEAD^", "--staged", "--worktree", "--", *code)
    failed = not passes(clone, tests)
    clone.git("reset", "-q", "--hard")
    return failed


def undo_with_git(clone, path, line):
    head, *hunks = (
        "\n" + clone.run("git", "diff", "-U0", "HEAD^", "HEAD", "--", path).stdout
    ).split("\n@@ ")
    for hunk in hunks:
        first, _, length = hunk.split()[1].partition(",")
        start, size = int(first), int(length or 1)
        if start <= line < start + (size or 2):
            old = [
                row[1:] + "\n" for row in hunk.split("\n")[1:] if row.startswith("-")
            ]
            lines = (clone.path / path).read_text().splitlines(keepends=True)
            lines[start - bool(size) : start - bool(size) + size] = old
            return clone.write(
                {path: None if "new file mode" in head else "".join(lines)}
            )
    raise LookupError(f"no hunk at {path}:{line}")


def break_with_ast(clone, path, line, how):
    """On the syntax tree, where the probe edits text."""
    tree = ast.parse((clone.path / path).read_bytes())
    field = {"flipped": "test", "returned": "value"}.get(how)
    kind = {"flipped": ast.If, "returned": ast.Return}.get(how, ast.stmt)
    nodes = [node for node in ast.walk(tree) if isinstance(node, kind)]
    node = [
        node
        for node in nodes
        if (getattr(node, field or "", None) or node).lineno == line
    ][-1]
    if field:
        setattr(node, field, ast.UnaryOp(ast.Not(), getattr(node, field)))
    else:
        node.__class__ = ast.Pass
    clone.write({path: ast.unparse(tree)})


def really_survives(clone, tests, path, line, how):
    if how == "undone":
        undo_with_git(clone, path, line)
    else:
        break_with_ast(clone, path, line, how)
    survived = passes(clone, tests)
    clone.git("reset", "-q", "--hard")
    return survived


def timed_probe(clone, *prefix):
    clone.stage({".gates/policy.toml": POLICY})
    start = time.perf_counter()
    done = clone.run(
        *prefix,
        BIN / "gates",
        "probe",
        "--amend",
        "--again",
        "--json",
        code=0,
        timeout=700,
    )
    seconds = time.perf_counter() - start
    clone.git("reset", "-q", "--hard")
    return done.json, seconds


def mutmut_seconds(clone, code, tests, limit):
    """With the same files and tests, from a clean start. None where it fails."""
    roots = (
        ["src"]
        if (clone.path / "src").is_dir()
        else sorted({path.split("/")[0] for path in code})
    )
    settings = {
        "source_paths": roots,
        "only_mutate": code,
        "pytest_add_cli_args_test_selection": tests,
    }
    with open(clone.path / "pyproject.toml", "a") as file:
        file.write(
            "\n[tool.mutmut]\n"
            + "".join(
                f"{key} = {json.dumps(value)}\n" for key, value in settings.items()
            )
        )
    done = processes.run(
        ["mutmut", "run"], str(clone.path), limit, env=clone.machine.env
    )
    clone.git("reset", "-q", "--hard")
    clone.git("clean", "-qfdx", "mutants", "pyproject.toml")
    return None if done.code else done.seconds


def measure(clone, commit, code, tests):
    result, seconds = timed_probe(clone)
    # On one core nothing overlaps, so all the time outside the tests is ours.
    alone, whole = timed_probe(clone, "taskset", "-c", min(os.sched_getaffinity(0)))
    has_mutmut = shutil.which("mutmut", path=clone.machine.env["PATH"])
    rival = (
        mutmut_seconds(clone, code, tests, MUTMUT_PATIENCE * seconds)
        if has_mutmut
        else None
    )
    row = {
        "commit": commit[:10],
        "status": result["status"],
        "fails_on_base": result["fails_on_base"],
        "agrees": result["fails_on_base"] == fails_on_base(clone, code, tests),
        "survivors": len(result["survivors"]),
        "confirmed": sum(
            really_survives(clone, tests, **found) for found in result["survivors"]
        ),
        "seconds": round(seconds, 2),
        "in_tests": alone["test_milliseconds"] / 1000,
        "outside": round(whole - alone["test_milliseconds"] / 1000, 3),
        "mutmut": rival and round(rival / seconds, 2),
    }
    print(json.dumps(row), file=sys.stderr, flush=True)
    return row


def summarise(rows):
    def total(key):
        return sum(row[key] for row in rows)

    show(
        f"fails_on_base agrees with a script, of {len(rows)} commits",
        total("agrees"),
        "all",
        "",
    )
    show(
        f"survivors confirmed by a script, of {total('survivors')}",
        total("confirmed"),
        "all",
        "",
    )
    show(
        "commits with a survivor",
        100 * statistics.mean(row["survivors"] > 0 for row in rows),
        unit="%",
    )
    show(
        "gates probe's own time, over the time in tests",
        100 * total("outside") / total("in_tests"),
        "< 15",
        "%",
    )
    if ratios := [row["mutmut"] for row in rows if row["mutmut"]]:
        label = f"mutmut over the probe (stopped at {MUTMUT_PATIENCE}x), median of {len(ratios)}"
        show(label, statistics.median(ratios), ">= 2")


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(f"{folder}/home", "alice")
        if sys.argv[1:]:
            shutil.copytree(sys.argv[1], f"{folder}/project", symlinks=True)
            machine.env["PATH"] = os.environ["PATH"]
        clone = (
            Clone(f"{folder}/project", machine)
            if sys.argv[1:]
            else sample(machine, f"{folder}/project")
        )
        wanted = range(int(sys.argv[2]) if sys.argv[2:] else 10)
        summarise(
            [
                measure(clone, *found)
                for _, found in zip(wanted, usable_commits(clone), strict=False)
            ]
        )


if __name__ == "__main__":
    main()
