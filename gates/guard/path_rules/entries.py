"""Files that an agent may edit, so long as the gates' own entries in them stay.

Where the new text cannot be known, it is mostly taken to lose them.
"""

import os

from gates.guard.actions import HookFile
from gates.guard.path_rules.change import EDIT, PathChange
from gates.guard.places import text_of
from gates.shell.calls import UNKNOWN
from gates.trust.hook_names import (
    FRAMEWORK_CONFIGS,
    LEFTHOOK_CONFIGS,
    LEFTHOOK_LOCAL_CONFIGS,
    PRE_COMMIT_CONFIG,
    is_hook_script,
)

# `sed -i` may bump a version in pre-commit's config, unless it mentions one of these.
_WEAKENING_WORDS = ("-gate", "/gates/d", "stages", "exclude")


def weakens_hook_file(
    change: PathChange, path: str, file: HookFile, command: str
) -> bool:
    """`path` is where a coding agent's `file` would be."""
    before = text_of(path) or ""
    after = UNKNOWN if change.removes else change.content()
    if change.verb != EDIT and UNKNOWN not in after:
        kept = file.entries(after)
        return any(entry not in kept for entry in file.entries(before))
    # With no project to look in, the file may hold anything.
    if not os.path.isdir(path.removesuffix(file.path.lstrip("~")) or "/"):
        return True
    switches_off = any(word in command + after for word in file.off_switches)
    return "gates-bridge" in before or (switches_off and not change.removes)


def _has_gates(name: str, text: str | None) -> bool:
    if text is None or "gate" not in text:  # Reading YAML would take 25 ms.
        return False
    from gates.trust.hook_entries import has_gates_entries

    return has_gates_entries(name, text.encode())


def _any_has_gates(top: str, names: tuple[str, ...]) -> bool:
    return any(_has_gates(name, text_of(f"{top}/{name}")) for name in names)


def _new_text(change: PathChange, before: str | None) -> str:
    content = change.content()
    return (before or "") + content if change.verb == EDIT else content


def _weakens(name: str, before: str | None, after: str) -> bool:
    from gates.trust.hook_entries import weakens_gates_entries

    if UNKNOWN in after:
        return True
    old = None if before is None else before.encode()
    return weakens_gates_entries(name, old, after.encode(errors="replace"))


def _hides_our_config(change: PathChange, top: str, name: str) -> bool:
    """A manager reads only the first of its configs that exists."""
    for names in (FRAMEWORK_CONFIGS, LEFTHOOK_CONFIGS):
        if name in names and _any_has_gates(top, names[names.index(name) + 1 :]):
            return not _has_gates(name, change.content())
    return False


def _spoils_missing_config(change: PathChange, command: str) -> bool:
    """pre-commit's hook fails without its config, and passes with an empty one."""
    if change.removes:
        return change.path.endswith(PRE_COMMIT_CONFIG)
    after = change.content()
    if UNKNOWN in after:
        return "-gate" in command
    names_no_hook = "id" not in after
    return change.verb != EDIT and names_no_hook


def _weakens_config(change: PathChange, top: str, name: str, command: str) -> bool:
    before = text_of(f"{top}/{name}")
    if name in LEFTHOOK_LOCAL_CONFIGS:
        if change.removes or not _any_has_gates(top, LEFTHOOK_CONFIGS):
            return False
        return _weakens(name, before, _new_text(change, before))
    if before is None:
        if name == PRE_COMMIT_CONFIG and _spoils_missing_config(change, command):
            return True
        makes_it = not change.removes and change.path.lower() == f"{top}/{name}".lower()
        return makes_it and _hides_our_config(change, top, name)
    if not _has_gates(name, before):
        return False
    if change.removes:
        return True
    after = _new_text(change, before)
    if change.verb == EDIT and UNKNOWN in after and name in FRAMEWORK_CONFIGS:
        return any(word in command for word in _WEAKENING_WORDS)
    return _weakens(name, before, after)


def hook_config_rule(
    change: PathChange, top: str, names: list[str], is_hook: bool, command: str
) -> str | None:
    """`names` are the managers' files that it touches. One may be a git hook."""
    for name in names:
        if _weakens_config(change, top, name, command):
            return "pre-commit-config" if name == PRE_COMMIT_CONFIG else "hook-entries"
    # Without an entry of ours in it, nothing tells how a hook leads to the gates.
    scripts = tuple(filter(is_hook_script, names))
    if is_hook and (change.removes or not _any_has_gates(top, scripts)):
        return "hook-files"
    return None
