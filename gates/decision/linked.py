"""What symbolic links lead to. Through one, a document can be run or obeyed."""

import posixpath

from gates.change.prose import has_prose_name
from gates.repo.entries import symbolic_links
from gates.repo.git import Repo
from gates.trust.agent_files import is_obeyed


def linked_from_code(repo: Repo, tree: str) -> set[str]:
    """The paths that a link leads to, unless that link is only a document too."""
    return {
        posixpath.normpath(f"./{posixpath.dirname(path)}/{target}")
        for path, target in symbolic_links(repo, tree).items()
        if is_obeyed(path) or not has_prose_name(path)
    }
