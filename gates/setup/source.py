"""Where this copy of gates came from, and where hooks can find it later."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gates.clients.claude.settings_file import LAUNCHERS
from gates.repo.edits import save
from gates.system.errors import UsageError
from gates.system.invocation import in_hook_environment, script

PACKAGE = Path(__file__).parent.parent
TEMPLATES = PACKAGE / "setup/templates"
SCRIPTS = {"gates": "gates.cli", "gates-bridge": "gates.clients.bridge"}


class Source(NamedTuple):
    repo: str
    rev: str


def given_source(repo: str | None, rev: str | None) -> Source | None:
    if repo is None and rev is None:
        return None
    if not repo or not rev or not (repo + rev).isprintable():
        raise UsageError(
            "Give --repo and --rev together: the git URL of gates, and a tag or commit of it."
        )
    if re.match(r"https?://[^/]*@", repo):
        raise UsageError(
            "--repo would be committed with the login in it. Leave that to git's credential helper."
        )
    return Source(os.path.abspath(repo) if os.path.isdir(repo) else repo, rev)


def installed_source() -> Source | None:
    """The git URL that pip, pipx or uv was given."""
    from importlib import metadata

    origin = json.loads(
        metadata.distribution("review-gates").read_text("direct_url.json") or "{}"
    )
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    asked = origin["vcs_info"].get("requested_revision", "")
    rev = (
        asked
        if re.fullmatch(r"v?\d+\.\d+\.\d+\w*", asked)
        else origin["vcs_info"]["commit_id"]
    )  # A branch moves.
    return Source(re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"]), rev)


def manifest() -> list[dict[str, Any]]:
    """Our hooks. A wheel carries `.pre-commit-hooks.yaml` inside the package."""
    shipped = PACKAGE / "setup/manifest.yaml"
    path = shipped if shipped.exists() else PACKAGE.parent / ".pre-commit-hooks.yaml"
    hooks: list[dict[str, Any]] = yaml.safe_load(path.read_bytes())
    return hooks


def write_program(path: str, text: str) -> None:
    save(path, os.fsencode(text))
    os.chmod(path, 0o755)


def _home() -> str:
    """An environment that stays: `gc` deletes the one in the hook cache after the next `autoupdate`."""
    if not in_hook_environment():
        return sys.prefix
    digest = hashlib.sha256(sys.version.encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.read_bytes())
    return os.path.join(
        os.path.dirname(os.path.expanduser(LAUNCHERS)),
        f"copy-{digest.hexdigest()[:12]}",
    )


def lasting(name: str) -> str:
    """The path of `python` or one of our scripts, once `keep_installed` has run."""
    if in_hook_environment():
        return os.path.join(_home(), "bin", name)
    return sys.executable if name == "python" else script(name)


def keep_installed() -> None:
    home = _home()
    if os.path.exists(home):
        return
    draft = f"{home}.gates-tmp"
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(sys.prefix, draft, symlinks=True)
    for name, module in SCRIPTS.items():
        # Both sh and Python read this opening; a plain `#!` line cannot hold a path with a space.
        opening = f"#!/bin/sh\n'''exec' {shlex.quote(lasting('python'))} \"$0\" \"$@\"\n' '''\n"
        write_program(
            f"{draft}/bin/{name}",
            f"{opening}from {module} import main\nraise SystemExit(main())\n",
        )
    os.rename(draft, home)


def write_launchers() -> None:
    """Committed files cannot name this machine's paths, so they fall back on these when gates is not on PATH."""
    for name in SCRIPTS:
        path = os.path.join(os.path.expanduser(LAUNCHERS), name)
        write_program(path, f'#!/bin/sh\nexec {shlex.quote(lasting(name))} "$@"\n')
