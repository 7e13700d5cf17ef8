"""What symbolic links lead to. Through one, a document can be run or obeyed."""

import os
import posixpath

from gates.change.prose import has_prose_name
from gates.repo.git import Repo
from gates.repo.trees import SYMLINK
from gates.system.files import MB
from gates.trust.agent_files import is_obeyed


def linked_from_code(repo: Repo, tree: str) -> set[str]:
    """The paths that a link leads to, unless that link is only a document too."""
    targets = set()
    for entry in repo.names("ls-tree", "-r", "-z", "--full-tree", tree):
        if not entry.startswith(SYMLINK):
            continue
        fields, _, path = entry.partition("\t")
        if is_obeyed(path) or not has_prose_name(path):
            target = os.fsdecode(repo.blob(fields.split()[2], MB))
            targets.add(posixpath.normpath(f"./{posixpath.dirname(path)}/{target}"))
    return targets
