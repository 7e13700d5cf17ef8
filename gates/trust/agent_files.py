"""The files that coding agents obey, and those that define a reviewer.

The table is fixed, because CI's verdict must not depend on which agent is installed.
Paths are compared in lower case, as macOS and Windows find them.
"""

import re
from collections.abc import Sequence

from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.files import MB

# Where a project keeps the definitions of its agents.
DEFINITION_FOLDERS = (".claude/agents",)

# Loaded from any folder. Each may have a variant, as in `CLAUDE.local.md`.
_INSTRUCTION_STEMS = {
    "agent",
    "agents",
    "claude",
    "codex",
    "copilot-instructions",
    "crush",
    "gemini",
    "qwen",
    "skill",
    "warp",
}
_INSTRUCTION_ENDINGS = (
    ".agent.md",
    ".chatmode.md",
    ".instructions.md",
    ".prompt.md",
    ".mdc",
)
# A file of this name, or anything in a folder of this name, at any depth.
_AGENTS_OWN = {
    ".agent",
    ".agents",
    ".amazonq",
    ".augment",
    ".claude",
    ".claude-plugin",
    ".cline",
    ".clinerules",
    ".codex",
    ".continue",
    ".copilot",
    ".cursor",
    ".cursorrules",
    ".gemini",
    ".goosehints",
    ".junie",
    ".kilocode",
    ".kiro",
    ".opencode",
    ".roo",
    ".roorules",
    ".rules",
    ".specify",
    ".windsurf",
    ".windsurfrules",
}
# A plugin has these at its root, which may be anywhere, and so has `.github`.
_PLUGIN_FOLDERS = {
    "agents",
    "chatmodes",
    "commands",
    "instructions",
    "output-styles",
    "prompts",
    "rules",
    "skills",
}
# Below these, `commands/` or `rules/` is a chapter of a manual.
_MANUALS = {"doc", "docs", "documentation", "man", "site", "website"}

_NAME_FIELD = r"""\bname["']?[ \t]*:[\s>|+"'-]*([\w.:-]+)"""


def is_obeyed(path: str) -> bool:
    """Whether a coding agent may load this file as instructions, unasked."""
    *folders, name = path.lower().split("/")
    if name.endswith(".md") and name.partition(".")[0] in _INSTRUCTION_STEMS:
        return True
    if name.endswith(_INSTRUCTION_ENDINGS):
        return True
    if not _AGENTS_OWN.isdisjoint([*folders, name]):
        return True
    for folder in folders:
        if folder in _MANUALS:
            return False
        if folder in _PLUGIN_FOLDERS:
            return True
    return False


def _leads_to_definitions(path: str) -> bool:
    """Whether `path` is a folder of definitions, the one above it, or inside it."""
    for folder in DEFINITION_FOLDERS:
        above = folder.partition("/")[0]
        if f"/{path}".endswith(f"/{above}") or f"/{folder}/" in f"/{path}/":
            return True
    return False


def defines_reviewer(repo: Repo, file: FileChange, panel: Sequence[str]) -> bool:
    """Whether this change can replace one of the reviewers in `panel`.

    Claude Code goes by the `name:` inside a file, and follows links.
    """
    path = file.path.lower()
    sides = [side for side in (file.old, file.new) if side.mode != ABSENT]
    if any(side.mode not in REGULAR for side in sides):
        return bool(panel) and _leads_to_definitions(path)
    if "agents/" not in path or not path.endswith(".md"):
        return False
    names = {path.rpartition("/")[2].removesuffix(".md")}
    for side in sides:
        text = repo.blob(side.id, MB).decode(errors="replace").lower()
        names.update(re.findall(_NAME_FIELD, text))
    return any(name.lower() in names for name in panel)
