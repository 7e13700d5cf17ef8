"""Whether git will really run a hook that leads to the gates."""

import os
import re

from gates.repo.git import Repo

# pre-commit's and prek's own scripts, or a script of the user's that calls one of them or gates.
_LEADS_TO_GATES = re.compile(
    r"""\bhook-impl\b|(pre[-_]commit|prek)(\.exe)?["']?\s+run\b|\bgates(\.exe)?["']?\s+(check|verify)\b"""
)


def _leads_to_gates(script: str) -> bool:
    return any(
        _LEADS_TO_GATES.search(line)
        for line in script.splitlines()
        if not line.lstrip().startswith("#")
    )


def hooks_folder(repo: Repo) -> str:
    # Not --path-format=absolute, which fails when core.hooksPath is empty.
    return os.path.realpath(
        os.path.join(repo.top, repo.text("rev-parse", "--git-path", "hooks") or "/")
    )


def _script(folder: str, hook: str) -> str:
    if not os.access(os.path.join(folder, hook), os.X_OK):
        return ""
    if (
        os.path.basename(folder) == "_"
    ):  # Husky's stubs run the script of the same name one folder up.
        folder = os.path.dirname(folder)
    try:
        with open(os.path.join(folder, hook), "rb") as file:
            return os.fsdecode(file.read(1 << 20))
    except OSError:
        return ""


def _file_hook(repo: Repo, hook: str) -> str:
    """Under core.hooksPath, the user's own hook may hand over to the one in the git directory."""
    script = _script(hooks_folder(repo), hook)
    hands_over = re.search(
        rf"^[^#\n]*(\.git|--git-common-dir\)|--git-dir\))\"?/hooks/{hook}",
        script,
        re.MULTILINE,
    )
    return (
        script
        + "\n"
        + (_script(os.path.join(repo.common_dir, "hooks"), hook) if hands_over else "")
    )


def _config_hooks(repo: Repo, hook: str) -> list[str]:
    """The commands of enabled `hook.NAME` entries. A git before 2.54 ignores those, and has no `hook list`."""
    listed = os.fsdecode(repo.run("hook", "list", hook, ok=(0, 1, 129))).splitlines()
    return [
        repo.config(f"hook.{name}.command") or ""
        for name in listed
        if not any(map(str.isspace, name))
    ]


def is_installed(repo: Repo, hook: str = "pre-commit") -> bool:
    return _leads_to_gates(_file_hook(repo, hook)) or any(
        map(_leads_to_gates, _config_hooks(repo, hook))
    )
