"""`make demo`: gates at work on a copy of sample-repo, through git and pre-commit.

It needs no model and no network, and all of it happens in a temporary folder.
"""

import shutil
import tempfile
from pathlib import Path

from stage import HERE, LITTER, Person, chapter, say


def make_the_project(author, reviewer):
    shutil.copytree(HERE.parent / "sample-repo", author.folder, ignore=LITTER)
    author.quietly("git init -q && git add --all && git commit -qm 'Price a cart'")
    # The checkout is the author's, whoever sits at it.
    author.quietly("git config user.email author@example.com")
    author.quietly("git clone -q --bare . ../../remote.git")
    author.quietly("git remote add origin ../../remote.git && git fetch -q")
    author.quietly("git remote set-head origin main && git branch -u origin/main")
    at_home = reviewer._replace(folder=reviewer.home)
    at_home.quietly("git clone -q ../remote.git checkout")


def set_up(author, reviewer):
    chapter(
        "1. Set up",
        "The author adds gates to a small project, and lists the reviewer's keys.",
    )
    author.types("gates init --no-claude")
    reviewer.types("gates trust show > ../../reviewer.txt")
    author.quietly("gates trust add ../../reviewer.txt")
    author.quietly("git commit -m 'Adopt gates' && git push")
    say("The author runs `gates trust add` on those lines, commits and pushes.")


def ungated(author):
    chapter("2. Most commits need no review", "This one adds a page of documentation.")
    author.quietly("git switch -c coupons")
    author.stages("1-docs")
    author.types("git commit -m 'Explain shipping'")


def blocked(author):
    chapter(
        "3. Tests and code together do",
        "The author adds coupons, with a test, and the test is green.",
    )
    author.stages("2-coupons")
    author.types("cat -n src/checkout/coupons.py")
    author.types("pytest -q")
    author.types("git commit -m 'Add coupons'", code=1, says="review-record")


def probed(reviewer):
    chapter(
        "4. What would the test not notice?",
        "The reviewer sits down at the author's checkout, with keys of their own. The "
        "probe tries the new test on broken versions of the new code, in a copy.",
    )
    reviewer.types("gates probe", says="coupons.py")
    say("Line 5 could do anything. So the reviewer tries 10% off $500, capped at $20.")
    trial = "from checkout.coupons import *; print(discount(50000, 10, 2000) / 100)"
    reviewer.types(f"PYTHONPATH=src python -c '{trial}'", says="480.0")
    say("$480 off, behind a green test.")
    reviewer.types(
        "gates review-record --request-changes --summary 'The cap is wrong' \\\n"
        "    --finding 'critical:src/checkout/coupons.py:5:Returns the price left'"
    )


def fixed(author, reviewer):
    author.types("git commit -m 'Add coupons'", code=1, says="the price left")
    chapter("5. The fix is approved", "The author mends the line, and tests the cap.")
    author.stages("3-fix")
    reviewer.types("gates review-record --approve", says="git commit")
    author.types("git commit -m 'Add coupons'", says=".reviews/")


def edited(author, reviewer):
    chapter(
        "6. An edit after the approval is caught",
        "The author changes how cents are rounded. Code alone may be committed, but "
        "now the branch is no longer what was approved.",
    )
    author.stages("4-edit")
    author.types("git commit -m 'Tidy up'")
    author.types("git push -u origin coupons", code=1, says="src/checkout/coupons.py")
    say("One review of the branch repairs it.")
    reviewer.types("gates review-record --branch --approve")


def changelog(author):
    chapter("7. A changelog line is free", "Prose needs no new review.")
    author.stages("5-changelog")
    author.quietly("git commit -m 'Note the coupons'")
    author.types("gates verify", says="prose that nobody read: CHANGELOG.md")
    author.quietly("git switch main && git merge coupons && git push")


def weakened(author):
    chapter(
        "8. A weakened test is stopped",
        "Later, a test fails, and the quick way out is to ask less of it.",
    )
    author.stages("6-weakened")
    author.types("git diff --cached --unified=0 | tail -n 2")
    author.types("git commit -m 'Fix the test'", code=1, says="It weakens tests")


def main():
    with tempfile.TemporaryDirectory(prefix="gates-demo-") as folder:
        root = Path(folder).resolve()
        author, reviewer = Person.new(root, "author"), Person.new(root, "reviewer")
        visiting = reviewer._replace(folder=author.folder)
        make_the_project(author, reviewer)
        set_up(author, reviewer)
        ungated(author)
        blocked(author)
        probed(visiting)
        fixed(author, visiting)
        edited(author, visiting)
        changelog(author)
        weakened(author)
        chapter(
            "9. Who reviewed what",
            "The answer comes from the commits alone, so any clone can check it.",
        )
        author.types("gates log", says="reviewer@example.com")
    say("Every step ended as expected. To use it, run `gates init` in your project.")


if __name__ == "__main__":
    main()
