"""Matching paths against globs, which are read as in .gitignore."""

import functools
from collections.abc import Callable


@functools.cache
def matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    if not globs:
        return lambda _: False
    import pathspec

    return pathspec.GitIgnoreSpec.from_lines(globs).match_file


def _leads_through(glob: str, folder: str) -> bool:
    """Whether `glob` names `folder` on its way down, as `a/*/c.py` names `a/b`."""
    from fnmatch import fnmatchcase

    steps = glob.strip().removeprefix("/").split("/")[:-1]
    names = folder.split("/")
    if steps[:1] == ["**"]:  # It may start anywhere, but has to name this folder.
        return any(step != "**" and fnmatchcase(names[-1], step) for step in steps)
    for step, name in zip(steps, names, strict=False):
        if step == "**":
            return True
        if not fnmatchcase(name, step):
            return False
    return len(steps) >= len(names)


def matches_folder(globs: tuple[str, ...], folder: str) -> bool:
    """Whether the globs match `folder`, or name something inside it."""
    if matcher(globs)(folder) or matcher(globs)(f"{folder}/"):
        return True
    for glob in reversed(globs):
        if glob.startswith("!"):
            if matcher((glob[1:],))(f"{folder}/"):
                return False
        elif _leads_through(glob, folder):
            return True
    return False
