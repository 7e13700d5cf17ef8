"""Undo `gates init`, and stage the removal.

Other hooks and settings, all records, your keys and any file that holds your own edits
stay. It needs no key and no valid policy.

Example:
  gates uninstall && gates review-record && git commit -m "Remove gates"
"""

import argparse

from gates.repo.git import Repo
from gates.repo.hooks import ignore_hooks_path_of_this_shell
from gates.setup.uninstall import uninstall


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    ignore_hooks_path_of_this_shell()
    with Repo() as repo:
        return uninstall(repo)
