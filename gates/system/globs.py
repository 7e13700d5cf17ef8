"""Matching paths against globs."""

import functools
from collections.abc import Callable


@functools.cache
def matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """Globs read as in .gitignore."""
    if not globs:
        return lambda _: False
    import pathspec

    return pathspec.GitIgnoreSpec.from_lines(globs).match_file
