"""The reviewers, skills and roles that `gates init` puts in a project.

They are in Claude Code's format whichever client runs them, and its plugin serves the
same files.
"""

from collections.abc import Collection
from pathlib import Path

FOLDER_IN_PLUGIN = "gates/clients/claude/shipped"
FOLDER = Path(__file__).parent / "claude/shipped"

Shipped = dict[str, Path]  # by the path in the project


def _under(folder: Path, pattern: str) -> Shipped:
    return {
        f".claude/{path.relative_to(folder).as_posix()}": path
        for path in sorted(folder.glob(pattern))
    }


def skills() -> Shipped:
    return _under(FOLDER, "skills/**/*.md")


def pipeline() -> Shipped:
    return _under(FOLDER / "pipeline", "**/*.md")


def reviewers(names: Collection[str] | None = None) -> Shipped:
    """Those with these names, or all."""
    every = [*FOLDER.glob("agents/*.md"), *FOLDER.glob("optional/*.md")]
    return {
        f".claude/agents/{path.name}": path
        for path in sorted(every)
        if names is None or path.stem in names
    }


def everything() -> Shipped:
    return skills() | pipeline() | reviewers()
