"""Where this copy of gates came from, and the files that it ships."""

import functools
import json
import os
import re
from pathlib import Path
from typing import Any

import yaml

from gates.system.errors import UsageError
from gates.trust.hook_configs import Pin

TEMPLATES = Path(__file__).parent / "templates"


def given_source(repo: str | None, rev: str | None) -> Pin | None:
    if repo is None and rev is None:
        return None
    if not repo or not rev or not (repo + rev).isprintable():
        raise UsageError(
            "Give --repo and --rev together: "
            "the git URL of gates, and a tag or commit of it."
        )
    if re.match(r"https?://[^/]*@", repo):
        raise UsageError(
            "--repo would be committed with the login in it. "
            "Leave that to git's credential helper."
        )
    return Pin(os.path.abspath(repo) if os.path.isdir(repo) else repo, rev)


def release_of(rev: str) -> tuple[int, ...] | None:
    """The numbers of a tag such as v1.2.0."""
    found = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)\w*", rev)
    return tuple(map(int, found.groups())) if found else None


def installed_source() -> Pin | None:
    """The git URL that pip, pipx or uv was given."""
    from importlib import metadata

    recorded = metadata.distribution("review-gates").read_text("direct_url.json")
    origin = json.loads(recorded or "{}")
    details = origin.get("vcs_info", {})
    if details.get("vcs") != "git":
        return None
    rev = details.get("requested_revision", "")
    if not release_of(rev):  # A branch moves.
        rev = details["commit_id"]
    return Pin(re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"]), rev)


@functools.cache
def manifest() -> dict[str, dict[str, Any]]:
    """Our hooks by id. A wheel carries `.pre-commit-hooks.yaml` inside the package."""
    path = Path(__file__).parent / "manifest.yaml"
    if not path.exists():
        path = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
    return {hook["id"]: hook for hook in yaml.safe_load(path.read_bytes())}
