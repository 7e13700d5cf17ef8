"""`make demo`: gates at work on a copy of sample-repo, through real git and pre-commit. No model, no network.

Everything happens in a temporary folder, where each of the two people has a HOME and keys of their own.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LITTER = shutil.ignore_patterns("__pycache__", ".*_cache", ".venv")
BOLD, CYAN = 1, 36


def styled(text, style):
    return (
        f"\x1b[{style}m{text}\x1b[0m"
        if sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        else text
    )


def chapter(title, text):
    print(f"\n\n{styled(title, BOLD)}\n{textwrap.fill(text, 100)}", flush=True)


def say(text):
    print(f"\n{textwrap.fill(text, 100)}", flush=True)


class Person(NamedTuple):
    name: str
    home: Path
    folder: Path

    @classmethod
    def new(cls, root, name):
        home = root / name
        home.mkdir()
        settings = f"[user]\nname = {name}\nemail = {name}@example.com\n[init]\ndefaultBranch = main\n"
        (home / ".gitconfig").write_text(f"{settings}[maintenance]\nauto = false\n")
        return cls(name, home, home / "checkout")

    def quietly(self, command, code=0, says=""):
        """Stops the demo unless the command ends with `code`, and prints `says`."""
        path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        env = {
            "HOME": str(self.home),
            "PATH": path,
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=self.folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        if done.returncode != code or says not in done.stdout:
            expected = f"exit code {code}" + (f' and "{says}"' if says else "")
            sys.exit(
                f"{done.stdout}\nThe demo stopped: `{command}` exited {done.returncode}; expected {expected}."
            )
        return done.stdout

    def types(self, command, code=0, says=""):
        print(f"\n{styled(f'{self.name}$ {command}', CYAN)}", flush=True)
        if output := self.quietly(command, code, says).strip("\n"):
            print(textwrap.indent(output, "    "), flush=True)

    def stages(self, change):
        # Not copy2: with its old time and the same size, git could take a file for unchanged.
        source = HERE / "changes" / change
        shutil.copytree(
            source,
            self.folder,
            ignore=LITTER,
            copy_function=shutil.copyfile,
            dirs_exist_ok=True,
        )
        self.quietly("git add --all")


def set_up(author, reviewer):
    shutil.copytree(HERE.parent / "sample-repo", author.folder, ignore=LITTER)
    author.quietly("git init -q && git add --all && git commit -qm 'Price a cart'")
    author.quietly(
        "git config user.email author@example.com"
    )  # The checkout is theirs, whoever sits at it.
    author.quietly(
        "git clone -q --bare . ../../remote.git && git remote add origin ../../remote.git"
    )
    author.quietly(
        "git fetch -q && git remote set-head origin main && git branch -u origin/main"
    )
    reviewer._replace(folder=reviewer.home).quietly(
        "git clone -q ../remote.git checkout"
    )
    chapter(
        "1. Set up",
        "The author adds gates to a small Python project, and lists the reviewer's public keys.",
    )
    author.types("gates init --no-claude")
    reviewer.types("gates trust show > ../../reviewer.txt")
    author.quietly("gates trust add ../../reviewer.txt")
    author.quietly("git commit -m 'Adopt gates' && git push")
    say("The author runs `gates trust add` on those lines, commits and pushes.")


def ungated(author):
    chapter(
        "2. Most commits need no review", "This one only adds a page of documentation."
    )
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
        "The reviewer sits down at the author's checkout, with keys of their own. The probe breaks the new code in "
        "small ways, in a scratch copy, and runs the new test on each.",
    )
    reviewer.types("gates probe", says="coupons.py:5")
    say(
        "Line 5 could return anything. So the reviewer tries it: 10% off a $500 order, capped at $20."
    )
    trial = (
        "from checkout.coupons import discount; print(discount(50000, 10, 2000) / 100)"
    )
    reviewer.types(f"PYTHONPATH=src python -c '{trial}'", says="480.0")
    say("$480 off, behind a green test.")
    reviewer.types(
        "gates review-record --request-changes --summary 'The cap is wrong, and untested' \\\n"
        "    --finding 'critical:src/checkout/coupons.py:5:Returns the price left, not the cap'"
    )


def fixed(author, reviewer):
    author.types("git commit -m 'Add coupons'", code=1, says="not the cap")
    chapter(
        "5. The fix is approved", "The author corrects the line, and tests the cap."
    )
    author.stages("3-fix")
    reviewer.types("gates probe", says="Small breaks: 4 caught.")
    reviewer.types(
        "gates review-record --approve --summary 'The cap is right, and tested'",
        says="git commit",
    )


def stale(author, reviewer):
    chapter(
        "6. An approval is for one exact tree",
        "After the review, the author changes how cents are rounded.",
    )
    author.stages("4-edit")
    author.types("git commit -m 'Add coupons'", code=1, says="src/checkout/coupons.py")
    say("A fresh review lets it through. Its signed record goes into the commit.")
    reviewer.types(
        "gates review-record --approve --summary 'Rounding to the nearest cent is fine'"
    )
    author.types("git commit -m 'Add coupons'", says=".reviews/")
    author.quietly("git push")


def skipped(author, reviewer):
    chapter(
        "7. Skipping the hook only puts it off",
        "The author commits refunds with --no-verify, and tries to push.",
    )
    author.quietly("git switch -c refunds")
    author.stages("5-refunds")
    author.types("git commit --no-verify -m 'Add refunds'")
    author.types("git push origin refunds:main", code=1, says="--branch")
    say(
        "The reviewer fetches the branch into their own clone. One review of the branch repairs it."
    )
    reviewer.quietly(
        "git pull && git fetch ../../author/checkout refunds:refunds && git switch refunds"
    )
    reviewer.types(
        "gates review-record --branch --approve --summary 'Both sides of the limit are tested'"
    )
    author.types(
        "git pull -q --ff-only ../../reviewer/checkout refunds && git push origin refunds:main"
    )


def main():
    with tempfile.TemporaryDirectory(prefix="gates-demo-") as folder:
        author, reviewer = (
            Person.new(Path(folder).resolve(), name) for name in ("author", "reviewer")
        )
        visiting = reviewer._replace(folder=author.folder)
        set_up(author, reviewer)
        ungated(author)
        blocked(author)
        probed(visiting)
        fixed(author, visiting)
        stale(author, visiting)
        skipped(author, reviewer)
        chapter(
            "8. Who reviewed what",
            "The answer comes from the commits alone, so any clone can check it.",
        )
        author.types("gates log", says="reviewer@example.com")
    say(
        "Every step ended as expected. To use it, run `gates init` in a repository of your own."
    )


if __name__ == "__main__":
    main()
