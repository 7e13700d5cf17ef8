"""The reviewers, skills and roles that `gates init` puts in a project.

They are in Claude Code's format whichever client runs them, and its plugin serves the
same files.
"""

import hashlib
from collections.abc import Collection
from pathlib import Path

FOLDER_IN_PLUGIN = "gates/clients/claude/shipped"
FOLDER = Path(__file__).parent / "claude/shipped"

# How the SHA-256 begins of each file as gates 0.1.0 wrote it.
_EARLIER_RELEASES = """
    0c46e7d7fb7de6d8 121b9989f4063618 48867225bfa06d07 4ef2b3e2fc9eb42a 8760acd347cbccb1
    b975e507839f6daa c926430cc2d2e947 d99d82474f4d07b7 daec3bec8a66e049 e73f0f85d9bb0be7
    ee4cca1593c649a1 fa64647261b51441"""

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


def is_from_earlier_release(text: str | None) -> bool:
    """Then it holds no work of the user's."""
    digest = hashlib.sha256((text or "").encode()).hexdigest()
    return digest[:16] in _EARLIER_RELEASES.split()
