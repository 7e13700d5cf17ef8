"""Seeded random histories: a gated change that nobody approved never passes, and the printed repair always works."""

import os
import random

import pytest

from tests.gate.test_verify import in_ci, publish, repair, upstream

SEEDS = range(int(os.environ.get("GATES_TEST_SEEDS", "12")))
PATHS = {"code": ["src/long.py", "src/other.py"], "test": ["tests/test_a.py", "tests/test_b.py"], "other": ["notes.md"]}


class Story:
    """Each edit writes a line of its own, marked with whether anyone approved it: the oracle needs no gates code."""

    def __init__(self, clone, colleague, seed):
        self.clone, self.colleague, self.rng = clone, colleague, random.Random(seed)
        self.places = self.rng.sample(range(0, 400, 5), 80)
        self.approved = set()

    def edit(self, kinds, mark):
        place, files = self.places.pop(), {}
        for kind in kinds:
            path = self.rng.choice(PATHS[kind])
            lines = self.clone.git("show", f"{'main' if mark == 'upstream' else 'HEAD'}:{path}").split("\n")
            lines[place] = f"{mark}_{kind}_{place} = 1"
            files[path] = "\n".join(lines) + "\n"
        return files

    def some_kinds(self):
        return self.rng.sample(list(PATHS), self.rng.randint(1, 3))

    def lines(self):
        return set(self.clone.run("git", "grep", "-h", "^topic_", "HEAD", "--", "src", "tests").stdout.split("\n")) - {
            ""
        }

    def ahead(self):
        return self.clone.git("rev-list", "--first-parent", "main..HEAD").split()

    def commit(self):
        self.clone.commit(self.edit(self.some_kinds(), "topic"))

    def review(self):
        before = self.lines()
        self.clone.stage(self.edit(["code", "test"], "topic"))
        self.clone.agents_report() if self.rng.random() < 0.2 else self.clone.by(self.colleague).approve()
        self.clone.commit()
        self.approved |= self.lines() - before

    def branch_review(self):
        if self.ahead():
            self.clone.by(self.colleague).approve("--branch")
            self.approved |= self.lines()

    def amend(self):
        if self.ahead():
            self.clone.stage(self.edit(self.some_kinds(), "topic"))
            self.clone.git("commit", "-q", "--amend", "--no-edit", "--no-verify", "--allow-empty")

    def rebase(self):
        upstream(self.clone, self.edit(self.some_kinds(), "upstream"))
        if self.clone.run("git", "rebase", "main").returncode:
            self.clone.git("rebase", "--abort")

    def squash(self):
        if self.ahead():
            self.clone.git("reset", "--soft", self.clone.git("merge-base", "main", "HEAD"))
            self.clone.commit()

    def merge(self):
        upstream(self.clone, self.edit(self.some_kinds(), "upstream"))
        self.clone.git("merge", "--no-commit", "--no-ff", "main")
        hidden = self.edit(self.some_kinds(), "topic") if self.rng.random() < 0.5 else {}
        self.clone.commit({path: text for path, text in hidden.items() if not self.clone.git("diff", "HEAD", path)})

    def tamper(self):
        if records := self.clone.records():
            path = self.rng.choice(records)
            text = (self.clone.path / path).read_text()
            self.clone.stage({path: self.rng.choice([text.replace('"summary": "', '"summary": "x'), text[:50], None])})
            self.clone.git(
                "commit", "-q", "--no-verify", "--allow-empty", *self.rng.choice([["-mx"], ["--amend", "-mx"]])
            )


@pytest.mark.parametrize("seed", SEEDS)
def test_random_history(team, bob, seed):
    work = publish(team)
    upstream(
        work, {path: "".join(f"line_{n} = {n}\n" for n in range(400)) for paths in PATHS.values() for path in paths}
    )
    work.git("merge", "main")
    story = Story(work, bob, seed)
    moves = ["commit", "review", "review", "branch_review", "amend", "rebase", "squash", "merge", "tamper"]
    played = story.rng.choices(moves, k=story.rng.randint(3, 8))
    for move in played:
        getattr(story, move)()
    unapproved = {line.split("_")[1] for line in story.lines() - story.approved}
    done = work.gates("verify", code=None)
    assert done.returncode in ((1,) if unapproved == {"code", "test"} else (0, 1)), played
    if set(played) <= {"review", "branch_review", "rebase"}:
        assert done.returncode == 0, played
    message = in_ci(work, done.returncode)
    if done.returncode:
        repair(work, message, bob)
        work.git("push", "-q", "origin", "topic")
        in_ci(work, 0)
