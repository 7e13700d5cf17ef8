"""Seeded random histories: a gated change that nobody approved never passes, and the printed repair always works."""

import os
import random

import pytest

from tests.gate.test_verify import in_ci, move, publish, repair, upstream

SEEDS = range(int(os.environ.get("GATES_TEST_SEEDS", "12")))
PATHS = {
    "code": ["src/long.py", "src/other.py"],
    "test": ["tests/test_a.py", "tests/test_b.py"],
    "other": ["notes.md"],
}
MOVES = [
    "commit",
    "review",
    "review",
    "branch_review",
    "amend",
    "rebase",
    "squash",
    "merge",
    "tamper",
]
MOVES += ["rename", "land_lower_part"]


class Story:
    """Each edit writes a line of its own, marked with whether anyone approved it: the oracle needs no gates code."""

    def __init__(self, clone, colleague, seed):
        self.clone, self.colleague, self.rng = clone, colleague, random.Random(seed)
        self.places = self.rng.sample(range(0, 400, 5), 80)
        self.approved = set()

    def some_file(self, kind, commit):
        """A file that began as this kind, under the name that it has in `commit`."""
        first_line = f"{self.rng.choice(PATHS[kind])} 1"
        return self.clone.git(
            "grep", "-lFw", first_line, commit, "--", ":!.reviews"
        ).partition(":")[2]

    def edit(self, kinds, mark):
        place, files, commit = (
            self.places.pop(),
            {},
            "main" if mark == "upstream" else "HEAD",
        )
        for kind in kinds:
            path = self.some_file(kind, commit)
            lines = self.clone.git("show", f"{commit}:{path}").split("\n")
            lines[place] = f"{mark}_{kind}_{place} = 1"
            files[path] = "\n".join(lines) + "\n"
        return files

    def some_kinds(self):
        return self.rng.sample(list(PATHS), self.rng.randint(1, 3))

    def lines(self, tree="HEAD"):
        """The branch's lines in code and tests, each with its top folder."""
        found = self.clone.run(
            "git", "grep", "^topic_", tree, "--", "src", "tests"
        ).stdout.splitlines()
        return {
            (path.partition("/")[0], line)
            for _, path, line in (hit.split(":") for hit in found)
        }

    def unapproved(self):
        """The folders into which merging the branch would bring a line that nobody approved there."""
        merged = self.clone.run(
            "git", "merge-tree", "--write-tree", "main", "HEAD"
        ).stdout.split()[0]
        return {
            folder
            for folder, _ in self.lines(merged) - self.lines("main") - self.approved
        }

    def ahead(self):
        return self.clone.git("rev-list", "--first-parent", "main..HEAD").split()

    def commit(self):
        self.clone.commit(self.edit(self.some_kinds(), "topic"))

    def review(self):
        before = self.lines()
        self.clone.stage(self.edit(["code", "test"], "topic"))
        self.clone.agents_report() if self.rng.random() < 0.2 else self.clone.by(
            self.colleague
        ).approve()
        self.clone.commit()
        self.approved |= self.lines() - before

    def branch_review(self):
        if self.ahead():
            if len(self.clone.git("merge-base", "--all", "main", "HEAD").split()) > 1:
                self.clone.git("merge", "--no-edit", "main")
            self.clone.by(self.colleague).approve("--branch")
            self.approved |= self.lines()

    def amend(self):
        if self.ahead():
            self.clone.stage(self.edit(self.some_kinds(), "topic"))
            self.clone.git(
                "commit", "-q", "--amend", "--no-edit", "--no-verify", "--allow-empty"
            )

    def rebase(self):
        upstream(self.clone, self.edit(self.some_kinds(), "upstream"))
        if self.clone.run("git", "rebase", "main").returncode:
            self.clone.git("rebase", "--abort")

    def squash(self):
        if self.ahead():
            self.clone.git(
                "reset", "--soft", self.clone.git("merge-base", "main", "HEAD")
            )
            self.clone.commit()

    def merge(self):
        upstream(self.clone, self.edit(self.some_kinds(), "upstream"))
        self.clone.git("merge", "--no-commit", "--no-ff", "main")
        hidden = (
            self.edit(self.some_kinds(), "topic") if self.rng.random() < 0.5 else {}
        )
        merged = self.clone.git("diff", "--name-only", "--no-renames", "HEAD").split()
        self.clone.commit(
            {path: text for path, text in hidden.items() if path not in merged}
        )

    def rename(self):
        """Upstream renames a file. Notes become code, so an edit that needed no review may now need one."""
        kind, number = self.rng.choice(list(PATHS)), self.places.pop()
        new = f"tests/test_{number}.py" if kind == "test" else f"src/m{number}.py"
        self.clone.git("switch", "-q", "main")
        self.clone.commit(move(self.clone, {self.some_file(kind, "main"): new}))
        self.publish_main()

    def land_lower_part(self):
        """The branch is stacked on another, which lands by a merge commit. That leaves two merge bases."""
        self.rng.choice([self.commit, self.review])()
        lower = self.clone.git("rev-parse", "HEAD")
        self.rng.choice([self.commit, self.review])()
        self.merge()
        self.clone.git("switch", "-q", "main")
        self.clone.git("merge", "--no-ff", "--no-edit", lower)
        self.publish_main()
        assert len(self.clone.git("merge-base", "--all", "main", "HEAD").split()) == 2

    def publish_main(self):
        self.clone.git("push", "-q", "--no-verify")
        self.clone.git("switch", "-q", "topic")

    def tamper(self):
        if records := self.clone.records():
            path = self.rng.choice(records)
            text = (self.clone.path / path).read_text()
            self.clone.stage(
                {
                    path: self.rng.choice(
                        [text.replace('"summary": "', '"summary": "x'), text[:50], None]
                    )
                }
            )
            self.clone.git(
                "commit",
                "-q",
                "--no-verify",
                "--allow-empty",
                *self.rng.choice([["-mx"], ["--amend", "-mx"]]),
            )


@pytest.mark.parametrize("seed", SEEDS)
def test_random_history(team, bob, seed):
    work = publish(team)
    upstream(
        work,
        {
            p: "".join(f"# {p} {n}\n" for n in range(400))
            for paths in PATHS.values()
            for p in paths
        },
    )
    work.git("merge", "main")
    story = Story(work, bob, seed)
    played = story.rng.choices(MOVES, k=story.rng.randint(3, 8))
    for name in played:
        getattr(story, name)()
    done = work.gates("verify", code=None)
    assert done.returncode in (
        (1,) if story.unapproved() == {"src", "tests"} else (0, 1)
    ), played
    if set(played) - {"review", "branch_review"} in (set(), {"rebase"}, {"rename"}):
        assert done.returncode == 0, played
    message = in_ci(work, done.returncode)
    if done.returncode:
        repair(work, message, bob)
        work.git("push", "-q", "origin", "topic")
        in_ci(work, 0)
