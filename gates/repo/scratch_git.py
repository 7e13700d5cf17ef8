"""A repository of its own for a scratch checkout, for tests that call git.

It borrows the user's objects, which git then only reads. It shares nothing else: no
ref, index, config, hook or remote. So nothing done in it can touch the user's clone.
"""

import contextlib
import os
import shutil
from collections.abc import Mapping

from gates.repo.git import Repo
from gates.repo.shallow import shallow_file
from gates.repo.trees import REVIEWS, store_tree_without

_CONFIG = "[core]\nrepositoryformatversion = 0\nbare = false\n[gc]\nauto = 0\n"
_OTHER_HASH = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = %s\n"
_IDENTITY = "gates <> 0 +0000"


def _write(folder: str, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)


def _commit_text(tree: str, parent: str | None) -> bytes:
    lines = [f"tree {tree}"]
    if parent:
        lines.append(f"parent {parent}")
    lines += [f"author {_IDENTITY}", f"committer {_IDENTITY}", "", "The change", ""]
    return "\n".join(lines).encode()


def add_repository(repo: Repo, checkout: str, tree: str, parent: str | None) -> None:
    """Its `main` is a commit of `tree` on top of `parent`, and the tags are copied."""
    tree = store_tree_without(repo, tree, REVIEWS)
    git_dir = os.path.join(checkout, ".git")
    config = _CONFIG
    if repo.algorithm != "sha1":
        config += _OTHER_HASH % repo.algorithm
    objects = os.path.join(repo.common_dir, "objects")
    tags = repo.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    os.makedirs(os.path.join(git_dir, "refs", "heads"))
    _write(
        git_dir,
        {
            "HEAD": b"ref: refs/heads/main\n",
            "config": config.encode(),
            "packed-refs": tags,
            "objects/info/alternates": os.fsencode(objects) + b"\n",
        },
    )
    with contextlib.suppress(FileNotFoundError):
        shutil.copyfile(shallow_file(repo), os.path.join(git_dir, "shallow"))
    # Each is set, as a hook's environment would lead back to the user's clone.
    env = {
        "GIT_DIR": git_dir,
        "GIT_COMMON_DIR": git_dir,
        "GIT_WORK_TREE": checkout,
        "GIT_INDEX_FILE": os.path.join(git_dir, "index"),
        "GIT_OBJECT_DIRECTORY": os.path.join(git_dir, "objects"),
    }
    text = _commit_text(tree, parent)
    commit = repo.run("hash-object", "-w", "-tcommit", "--stdin", stdin=text, env=env)
    _write(git_dir, {"refs/heads/main": commit})
    repo.run("-c", f"core.hooksPath={os.devnull}", "read-tree", tree, env=env)
