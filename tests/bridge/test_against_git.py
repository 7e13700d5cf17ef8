"""The guard's forecast against what real git then loses, in random work trees."""

import random
import shutil

from tests.bridge.scene import answer
from tests.world import Clone

COMMANDS = (
    "git reset --hard",
    "git reset --hard other",
    "git checkout .",
    "git checkout HEAD -- .",
    "git checkout other -- .",
    "git checkout -f other",
    "git restore --staged --worktree .",
    "git restore --staged . && git restore .",
    "git checkout-index -f -a",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fX",
    "git stash && git reset --hard",
    "git stash -u && git clean -fd",
    "git stash && git clean -fd",
    "git stash -u && git stash drop",
    "git reset -q && git clean -fd",
    "git add -A && git reset --hard",
    "git commit -qam wip && git reset --hard",
    "git add -A && git commit -qm wip && git clean -fd",
)
# Tracked, tracked only on `other`, ignored, and new.
PATHS = ("a.txt", "src/b.txt", "theirs.txt", "secret", "new.txt", "new/c.txt")


def start(machine, path):
    clone = machine.new_repo(path, "--template=")
    clone.commit({"a.txt": "a", "src/b.txt": "b", ".gitignore": "secret"})
    clone.git("switch", "-qc", "other")
    clone.commit({"theirs.txt": "theirs"})
    clone.git("switch", "-q", "main")
    return clone


def scatter_work(clone, rng):
    for number in range(rng.randrange(4)):
        path = rng.choice(PATHS)
        clone.write({path: f"WORK-{number}\n"})
        if path != "secret" and rng.random() < 0.4:
            clone.git("add", path)


def work_in(clone):
    """In the files, the index and the stash."""
    script = """
        grep -rh WORK- --exclude-dir=.git .; git grep -h --cached WORK-
        for part in stash stash^2 stash^3; do git grep -h WORK- $part; done
    """
    return {*clone.run("sh", "-c", script).stdout.split()}


def outcomes(machine, folder, seeds):
    original = start(machine, folder / "original")
    for seed in seeds:
        clone = Clone(shutil.copytree(original.path, folder / f"copy{seed}"), machine)
        scatter_work(clone, random.Random(seed))
        command = COMMANDS[seed % len(COMMANDS)]
        before, refused = (
            work_in(clone),
            answer(clone, command) not in ("pass", "commit"),
        )
        clone.run("sh", "-c", command)
        yield seed, command, refused, bool(before - work_in(clone))


def test_a_command_that_would_lose_work_is_refused(alice):
    seen = [*outcomes(alice, alice.home, range(2 * len(COMMANDS)))]
    passed = [(seed, lost) for seed, _, refused, lost in seen if not refused]
    assert [seed for seed, lost in passed if lost] == []
    assert 0 < len(passed) < len(seen)
