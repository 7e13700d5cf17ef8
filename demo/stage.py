"""The demo's people, each with a HOME and keys of their own, and how it is shown."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LITTER = shutil.ignore_patterns("__pycache__", ".*_cache", ".venv")
BOLD, CYAN = 1, 36
GIT_CONFIG = """\
[user]
name = {name}
email = {name}@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""


def styled(text, style):
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[{style}m{text}\x1b[0m"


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
        (home / ".gitconfig").write_text(GIT_CONFIG.format(name=name))
        return cls(name, home, home / "checkout")

    def quietly(self, command, code=0, says=""):
        """Stops the demo unless the command ends with `code`, and prints `says`."""
        path = [str(Path(sys.executable).parent), *os.get_exec_path()]
        env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(path),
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
            sys.exit(
                f"{done.stdout}\nThe demo stopped: `{command}` exited "
                f'{done.returncode}; expected {code}, and the words "{says}".'
            )
        return done.stdout

    def types(self, command, code=0, says=""):
        print(f"\n{styled(f'{self.name}$ {command}', CYAN)}", flush=True)
        if output := self.quietly(command, code, says).strip("\n"):
            print(textwrap.indent(output, "    "), flush=True)

    def stages(self, change):
        # Not copy2: with its old time and size, git could take a file for unchanged.
        shutil.copytree(
            HERE / "changes" / change,
            self.folder,
            ignore=LITTER,
            copy_function=shutil.copyfile,
            dirs_exist_ok=True,
        )
        self.quietly("git add --all")
