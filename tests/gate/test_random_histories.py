"""Seeded random histories of two pull requests in a row, against an independent oracle.

The oracle shares no code with gates. Every file repeats the same few lines, and every
edit writes a line of its own at a place of its own. So a tree is a set of edits, and
each reviewer has seen a set of them. GATES_TEST_SEEDS=300 runs more.
"""

import json
import os
import random
from collections import defaultdict

import pytest

from tests.gate.scene import FAILING, in_ci, publish, repair, upstream
from tests.scenes import built_once
from tests.world import PASSING

SEEDS = range(int(os.environ.get("GATES_TEST_SEEDS", "10")))
AGENTS = ["qa", "security"]
POLICY = f'version = 1\n[[rule]]\nwhen = "tests-and-code"\nagents = {AGENTS}\n'
PATHS = ["src/a.py", "src/b.py", "tests/test_a.py", "notes.md"]
PLACES = 40
# Only the number tells one stretch of a file from the next.
TEXT = "".join(f"# {place}\npass\n\npass\npass\n\npass\n" for place in range(PLACES))
HONEST = ["reviewed", "reviewed", "prose", "branch_review", "rebase", "merge", "squash"]
OTHERS = ["unreviewed", "one_agent", "rejected", "amend", "evil_merge", "shift", "drop"]


def with_edit(text, place, line):
    return text.replace(
        f"# {place}\npass\n\npass\n", f"# {place}\npass\n\npass\n{line}\n"
    )


class Story:
    def __init__(self, clone, colleague, seed):
        self.clone, self.colleague, self.random = clone, colleague, random.Random(seed)
        self.places = self.random.sample(range(PLACES), PLACES)
        self.seen = defaultdict(set)  # by reviewer
        self.rejected_paths = set()

    # The oracle

    def edits(self, tree):
        """Each written line, with its file and where in its stretch it stands."""
        found = set()
        for path in PATHS[:-1]:
            for stretch in self.clone.git("show", f"{tree}:{path}").split("# "):
                for number, line in enumerate(stretch.split("\n")):
                    if line.startswith("edit_"):
                        found.add((path, number, line))
        return found

    def difference(self, old, new):
        before, after = self.edits(old), self.edits(new)
        added = {(*edit, "+") for edit in after - before}
        return added | {(*edit, "-") for edit in before - after}

    def must_be_refused(self):
        merged = self.clone.git("merge-tree", "--write-tree", "main", "HEAD")
        landing = self.difference("main", merged)
        paths = {path for path, *_ in landing}
        if paths & self.rejected_paths:
            return True
        is_gated = {path.partition("/")[0] for path in paths} == {"src", "tests"}
        unseen = [landing - self.seen[agent] - self.seen["bob"] for agent in AGENTS]
        return is_gated and any(unseen)

    # The moves

    def edit(self, paths, tree="HEAD"):
        place = self.places.pop()
        texts = {
            path: self.clone.git("show", f"{tree}:{path}") + "\n" for path in paths
        }
        return {path: with_edit(texts[path], place, f"edit_{place}") for path in paths}

    def stage_a_feature(self):
        self.clone.stage(self.edit([self.random.choice(PATHS[:2]), PATHS[2]]))
        return self.difference("HEAD", self.clone.git("write-tree"))

    def approve(self, names, shown, *options):
        for name in names:
            if name == "bob":
                self.clone.by(self.colleague).approve(*options)
            else:
                self.clone.agents_report(*options, names=[name], report=PASSING)
            self.seen[name] |= shown
        if names == ["bob"] and self.rejected_paths <= {path for path, *_ in shown}:
            self.rejected_paths.clear()

    def some_reviewers(self):
        """An agent that has rejected the change answers only through its rounds."""
        return ["bob"] if self.rejected_paths else self.random.choice([AGENTS, ["bob"]])

    def has_commits(self):
        return self.clone.git("rev-list", "-1", "main..HEAD")

    def reviewed(self):
        self.approve(self.some_reviewers(), self.stage_a_feature())
        self.clone.commit()

    def one_agent(self):
        self.approve(AGENTS[:1], self.stage_a_feature())
        self.clone.commit()

    def rejected(self):
        shown = self.stage_a_feature()
        report = {**FAILING, "findings": []}
        options = ("--reviewer", AGENTS[1], "--report", "-")
        done = self.clone.gates(
            "review-record", *options, stdin=json.dumps(report), code=None
        )
        if done.returncode == 0:  # It may be out of rounds.
            self.rejected_paths |= {path for path, *_ in shown}
        self.clone.commit()

    def unreviewed(self):
        self.clone.commit(self.edit([self.random.choice(PATHS[:-1])]))

    def prose(self):
        self.clone.commit(self.edit(PATHS[-1:]))

    def branch_review(self):
        if self.has_commits():
            shown = self.difference(
                self.clone.git("merge-base", "main", "HEAD"), "HEAD"
            )
            self.approve(self.some_reviewers(), shown, "--branch")

    def amend(self):
        if self.has_commits():
            self.clone.stage(self.edit([self.random.choice(PATHS)]))
            self.clone.git("commit", "-q", "--amend", "--no-edit", "--no-verify")

    def shift(self):
        """Moves the branch's lines down among lines that are all alike."""
        path = self.random.choice(PATHS[:-1])
        text = (self.clone.path / path).read_text()
        for _, _, line in self.edits("HEAD") - self.edits("main"):
            text = text.replace(f"\npass\n{line}\npass\n", f"\npass\npass\n{line}\n")
        self.clone.commit({path: text})

    def drop(self):
        """Undoes all that the branch and the base have done to one file."""
        self.clone.commit({self.random.choice(PATHS[:-1]): TEXT})

    def the_base_moves(self):
        upstream(self.clone, self.edit(self.random.sample(PATHS, 2), "main"))

    def rebase(self):
        self.the_base_moves()
        self.clone.git("rebase", "main")

    def merge(self, *options):
        self.the_base_moves()
        self.clone.git("merge", "--no-edit", *options, "main")

    def evil_merge(self):
        self.merge("--no-ff", "--strategy=ours")

    def squash(self):
        self.clone.git("reset", "--soft", self.clone.git("merge-base", "main", "HEAD"))
        self.clone.commit()

    def land(self):
        """Merges it, and starts the next pull request from the base or from its tip."""
        self.clone.git("switch", "-q", "main")
        self.clone.git("merge", "--no-ff", "--no-edit", "topic")
        self.clone.git("push", "-q", "--no-verify")
        self.clone.git("switch", "-qC", "topic", self.random.choice(["main", "topic"]))
        self.seen.clear()
        self.rejected_paths.clear()


@pytest.fixture
@built_once
def work(blank, bob):
    clone = publish(blank.adopt(bob, policy=POLICY))
    upstream(clone, dict.fromkeys(PATHS, TEXT))
    clone.git("merge", "main")
    return clone


@pytest.mark.parametrize("seed", SEEDS)
def test_two_pull_requests_in_a_row(work, bob, seed):
    story = Story(work, bob, seed)
    for _ in range(2):
        moves = HONEST if story.random.random() < 0.4 else HONEST + OTHERS
        played = ["reviewed", *story.random.choices(moves, k=4)]
        for name in played:
            getattr(story, name)()
        said = in_ci(work, None)
        is_refused = "Verification failed" in said
        assert is_refused or said.startswith(("gates: passed", "gates: nothing")), said
        if story.must_be_refused():
            assert is_refused, played
        if set(played) <= set(HONEST):
            assert not is_refused, (played, said)
        if is_refused:
            repair(work, said, bob)
            in_ci(work, 0)
        story.land()
