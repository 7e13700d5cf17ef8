"""Showing a notice from a hook that passes, whose output a manager may hide."""

import os
import sys

from gates.hooks.scripts import GATES, own_path, writer_of
from gates.repo.git import Repo
from gates.repo.hooks import hooks_folder
from gates.repo.index import staged_tree
from gates.system import events
from gates.system.files import write_atomically
from gates.system.uncaptured import write_past_parent

POST_COMMIT = "post-commit"


def _our_post_commit_hook_follows(repo: Repo) -> bool:
    if "GIT_INDEX_FILE" not in repo.env:
        return False
    path = os.path.join(hooks_folder(repo), POST_COMMIT)
    is_own = path == os.path.realpath(own_path(repo, POST_COMMIT))
    return is_own and os.access(path, os.X_OK) and writer_of(path) == GATES


def show_notice(repo: Repo, notice: str) -> None:
    if _our_post_commit_hook_follows(repo):
        # Named for the tree, so that it is not shown with another commit.
        path = events.state_path(repo.common_dir, "notices", staged_tree(repo))
        write_atomically(path, f"{notice}\n".encode(errors="backslashreplace"))
    elif "PRE_COMMIT" not in repo.env or not write_past_parent(f"\n{notice}\n"):
        print(notice, file=sys.stderr)
