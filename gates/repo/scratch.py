"""Scratch checkouts: a tree's files in a temporary folder.

The user's index, stash and list of worktrees are not used.
"""

import contextlib
import os
from collections.abc import Iterator

from gates.repo.git import Repo
from gates.repo.trees import REVIEWS, store_tree_without
from gates.system import temporary

_WHOLE_AND_UNWATCHED = (
    *("-c", "core.sparseCheckout=false"),
    *("-c", "core.splitIndex=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
)
_AS_COMMITTED = ("-c", "core.autocrlf=false")  # No shell script runs with CRLF.


def clear_abandoned(repo: Repo) -> None:
    """Removes the scratch folders that this user's killed runs left."""
    temporary.remove_abandoned(outside=repo.top)


def scratch_folder(repo: Repo) -> contextlib.AbstractContextManager[str]:
    """An empty, private folder outside the work tree."""
    return temporary.private_folder(outside=repo.top)


@contextlib.contextmanager
def scratch_checkout(repo: Repo, tree: str) -> Iterator[str]:
    """Yields a folder that holds `tree`, without `.git` and `.reviews`.

    Its parent is private too, and goes with it.
    """
    tree = store_tree_without(repo, tree, REVIEWS)
    with scratch_folder(repo) as folder:
        checkout = os.path.join(folder, "tree", os.path.basename(repo.top) or "root")
        os.makedirs(checkout)
        env = {
            "GIT_INDEX_FILE": os.path.join(folder, "index"),
            "GIT_DIR": repo.git_dir,
            "GIT_WORK_TREE": checkout,
        }
        check_out = ("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        repo.run(*_WHOLE_AND_UNWATCHED, *_AS_COMMITTED, *check_out, env=env)
        yield checkout
