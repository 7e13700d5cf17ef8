"""The probe on a pytest project's latest commits of tests and code, beside mutmut.

    python -m benchmarks.probe [CLONE [COMMITS]]

The clone is copied, never changed. Activate an environment that can run its tests.
mutmut is timed if it is there, aimed at the changed functions. Each survivor is made
again by code that the probe does not share, and tried with plain pytest. With no clone
it measures sample-repo with the demo's changes.
"""

import ast
import contextlib
import copy
import itertools
import json
import os
import re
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

POLICY = 'version = 1\n[probe]\ncommand = ["pytest", "-q", "-x", "{tests}"]\n'
POLICY += "budget = 600\n"
HUNG = 60  # seconds
MUTMUT_PATIENCE = 8  # It is stopped at this many times the probe's time.
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
MOVED = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def sample(machine, folder):
    clone = machine.new_repo(folder)
    for source in (ROOT / "sample-repo", *sorted((ROOT / "demo/changes").iterdir())):
        shutil.copytree(
            source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
        clone.git("add", "--all")
        clone.commit()
    return clone


def staged_paths(clone, kind):
    paths = clone.git("diff", "--cached", "--name-only", "--diff-filter=d").splitlines()
    return [path for path in paths if path.endswith(".py") and path_kind(path) == kind]


def staged_tests(clone):
    return [path for path in staged_paths(clone, TEST) if Path(path).match("test_*")]


def passes(clone):
    env = clone.machine.env | {
        "PYTHONPATH": f"{clone.path}/src{os.pathsep}{clone.path}",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = ["pytest", "-q", "-x", "-p", "no:cacheprovider", *staged_tests(clone)]
    return processes.run(command, str(clone.path), HUNG, env=env).code == 0


def usable_commits(clone):
    """Newest first, each staged on its parent: those whose changed tests pass here."""
    for commit in clone.git("rev-list", "--no-merges", "--min-parents=1", "@").split():
        clone.git("checkout", "-qf", f"{commit}^")
        clone.stage({".gates/policy.toml": POLICY})
        clone.commit()
        clone.git("restore", "-SW", "-s", commit, "--", ".", ":!.gates")
        if staged_paths(clone, CODE) and staged_tests(clone) and passes(clone):
            yield commit


def staged_hunks(clone, path):
    """Each with its first new line, the number of new lines, and the old lines."""
    patch = clone.run("git", "diff", "--cached", "-U0", "--", path).stdout
    for hunk in patch.split("\n@@ ")[1:]:
        first, _, length = hunk.split()[1].partition(",")
        old = [row[1:] + "\n" for row in hunk.split("\n")[1:] if row.startswith("-")]
        yield int(first), int(length or 1), old


def undone(clone, path, line):
    for start, size, old in staged_hunks(clone, path):
        if start <= line < start + (size or 2):
            lines = (clone.path / path).read_text().splitlines(keepends=True)
            first = start - 1 if size else start
            lines[first : first + size] = old
            yield "".join(lines) or None


def replacements(node, line, how):
    """What the node could become, on the syntax tree. The probe edits text."""
    changed = copy.copy(node)
    if how == "flipped" and isinstance(node, ast.If | ast.IfExp):
        if node.test.lineno == line:
            changed.test = ast.UnaryOp(ast.Not(), node.test)
            yield changed
    elif how == "returned" and isinstance(node, ast.Return) and node.value:
        if node.value.lineno == line:
            yield ast.Return(ast.UnaryOp(ast.Not(), node.value))
    elif how == "dropped" and isinstance(node, ast.stmt) and node.lineno == line:
        yield ast.Pass()
    elif how == "clause-dropped" and isinstance(node, ast.BoolOp):
        for clause in (value for value in node.values if value.lineno == line):
            yield ast.BoolOp(node.op, [v for v in node.values if v is not clause])
    elif how == "boundary-moved" and isinstance(node, ast.Compare):
        for place, operator in enumerate(node.ops):
            if type(operator) in MOVED and node.lineno <= line <= node.end_lineno:
                changed.ops = node.ops.copy()
                changed.ops[place] = MOVED[type(operator)]()
                yield changed


class Replacer(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = ast.dump(old, include_attributes=True), new
        self.kind = type(old)

    def visit(self, node):
        alike = type(node) is self.kind
        if alike and ast.dump(node, include_attributes=True) == self.old:
            return self.new
        return self.generic_visit(node)


def broken(source, line, how):
    for node in ast.walk(ast.parse(source)):
        for new in replacements(node, line, how):
            yield ast.unparse(Replacer(node, new).visit(ast.parse(source)))


def never_run(source, first, last):
    """The innermost statements on these lines end the process."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        is_simple = isinstance(node, ast.stmt) and not hasattr(node, "body")
        if is_simple and node.lineno <= last and first <= node.end_lineno:
            node.__class__ = ast.Expr
            node.value = ast.parse("__import__('os')._exit(1)").body[0].value
    yield ast.unparse(tree)


def really_survives(clone, survivor):
    path, line, how = survivor["path"], survivor["line"], survivor["how"]
    source = (clone.path / path).read_bytes()
    if how == "undone":
        versions = list(undone(clone, path, line))
    elif how == "unreached":
        versions = never_run(source, line, survivor.get("last_line", line))
    else:
        versions = broken(source, line, how)
    try:
        for text in versions:
            clone.write({path: text})
            if passes(clone):
                return True
        return False
    finally:
        clone.write({path: source})


def changed_functions(clone, path):
    """As patterns for mutmut's names."""
    module = re.sub(r"^src/|(/__init__)?\.py$", "", path).replace("/", ".")
    hunks = list(staged_hunks(clone, path))
    for top in ast.parse((clone.path / path).read_bytes()).body:
        is_class = isinstance(top, ast.ClassDef)
        for node in top.body if is_class else [top]:
            if isinstance(node, FUNCTIONS) and any(
                start <= node.end_lineno and node.lineno < start + (size or 1)
                for start, size, _ in hunks
            ):
                owner = f"ǁ{top.name}ǁ" if is_class else "_"
                yield f"{module}.x{owner}{node.name}__mutmut_*"


@contextlib.contextmanager
def aimed_mutmut(clone):
    """Yields its command, for the same tests and from a clean start."""
    code = [path for path in staged_paths(clone, CODE) if "/" in path]
    names = [name for path in code for name in changed_functions(clone, path)]
    settings = {
        "source_paths": sorted({path.split("/")[0] for path in code}),
        "only_mutate": code,
        "pytest_add_cli_args_test_selection": staged_tests(clone),
    }
    with open(clone.path / "pyproject.toml", "a") as file:
        file.write("\n[tool.mutmut]\n")
        file.writelines(f"{key} = {json.dumps(it)}\n" for key, it in settings.items())
    try:
        yield ["mutmut", "run", *names] if names else None
    finally:
        clone.git("restore", ".")
        clone.git("clean", "-qfdx", "mutants", "pyproject.toml")


def mutmut_seconds(clone, limit):
    """None where it fails, or has no function to aim at."""
    with aimed_mutmut(clone) as command:
        if not (command and shutil.which("mutmut", path=clone.machine.env["PATH"])):
            return None
        done = processes.run(command, str(clone.path), limit, env=clone.machine.env)
    return None if done.code else done.seconds


def measure(clone, commit):
    start = time.perf_counter()
    command = (BIN / "gates", "probe", "--again", "--json")
    result = clone.run(*command, code=0, timeout=700, real=True).json
    seconds = time.perf_counter() - start
    rival = mutmut_seconds(clone, MUTMUT_PATIENCE * seconds)
    confirmed = [one for one in result["survivors"] if really_survives(clone, one)]
    row = {
        "commit": commit[:10],
        "status": result["status"],
        "survivors": len(result["survivors"]),
        "confirmed": len(confirmed),
        "seconds": round(seconds, 2),
        "mutmut": rival and round(rival / seconds, 2),
    }
    print(json.dumps(row), file=sys.stderr, flush=True)
    return row


def summarise(rows):
    seconds = statistics.median(row["seconds"] for row in rows)
    show(f"gates probe, median of {len(rows)} commits", seconds, unit="s")
    survivors = sum(row["survivors"] for row in rows)
    confirmed = sum(row["confirmed"] for row in rows)
    show(f"survivors confirmed by a script, of {survivors}", confirmed, "all", "")
    ratios = [row["mutmut"] for row in rows if row["mutmut"]]
    if ratios:
        share = 100 * statistics.mean(ratio >= 2 for ratio in ratios)
        show(f"twice as fast as mutmut, of {len(ratios)} commits", share, ">= 80", "%")


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(f"{folder}/home", "alice")
        if sys.argv[1:]:
            shutil.copytree(sys.argv[1], f"{folder}/project", symlinks=True)
            machine.env["PATH"] = os.environ["PATH"]
            clone = Clone(f"{folder}/project", machine)
        else:
            clone = sample(machine, f"{folder}/project")
        wanted = int(sys.argv[2]) if sys.argv[2:] else 10
        commits = itertools.islice(usable_commits(clone), wanted)
        summarise([measure(clone, commit) for commit in commits])


if __name__ == "__main__":
    main()
