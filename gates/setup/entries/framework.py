"""What our entry holds in pre-commit's and prek's configs, in either syntax."""

import re
from collections.abc import Iterator

from gates.hooks.checks import priority_of
from gates.setup.source import manifest
from gates.system.launchers import anywhere
from gates.trust.hook_configs import HookConfig, Pin, Table
from gates.trust.hook_names import COMMIT_GATES, PUSH_GATE

# Secret scanners flag signatures and keys, and spelling fixers rewrite them.
EXCLUDE = r"^\.reviews/|^\.gates/allowed_signers"
EXCLUDE_GLOBS = [".reviews/**", ".gates/allowed_signers"]
_OUR_GLOBS = "".join(f'"{glob}", ' for glob in EXCLUDE_GLOBS)
_ONE_GLOB = r""""[^"\n]*"|'[^'\n]*'|[^\s\[\]{},#]+"""
# Beside other hooks these would change when those run, so they are not set there.
DEFAULTS = {
    "default_install_hook_types": ["pre-commit", "pre-push"],
    "default_stages": ["pre-commit"],
}


def wants_defaults(config: HookConfig) -> bool:
    return not config.others and DEFAULTS.keys().isdisjoint(config.settings)


def pattern_flags(pattern: str) -> str:
    """Such as `(?x)`. They must stay first, so our part goes after them."""
    found = re.match(r"\s*(\(\?[a-zA-Z]+\))+", pattern)
    return found[0].strip() if found else ""


def _local_hook(name: str) -> Table:
    hook = dict(manifest()[name])
    program, _, words = hook["entry"].partition(" ")
    hook["entry"] = f"sh -c '{anywhere(program)} \"$@\"' -- {words}"
    hook["language"] = "system"
    only_for_installing = ("description", "additional_dependencies")
    return {k: v for k, v in hook.items() if k not in only_for_installing}


def _has_old_python(config: HookConfig) -> bool:
    """A project's default Python is ours too, and may be too old to install gates."""
    versions = config.settings.get("default_language_version")
    python = versions.get("python") if isinstance(versions, dict) else ""
    found = re.search(r"(\d)\.(\d+)", str(python))
    return found is not None and (int(found[1]), int(found[2])) < (3, 11)


def hook_entry(config: HookConfig, name: str, pin: Pin | None) -> Table:
    """With no pin it is a local hook, which runs each person's own gates."""
    hook: Table = {"id": name} if pin else _local_hook(name)
    if pin and _has_old_python(config):
        hook["language_version"] = "python3"
    has_priorities = any("priority" in other.settings for other in config.others)
    if has_priorities and name != PUSH_GATE:
        latest = max(priority_of(config, other) for other in config.others)
        hook["priority"] = latest + 1
    return hook


def repo_entry(config: HookConfig, pin: Pin | None) -> Table:
    hooks = [hook_entry(config, name, pin) for name in (COMMIT_GATES, PUSH_GATE)]
    source = pin._asdict() if pin else {"repo": "local"}
    return {**source, "hooks": hooks}


def with_our_globs(text: str) -> Iterator[str]:
    """For each `glob` in the text, the text with ours put first in it."""
    for found in re.finditer(r"glob\s*[=:]\s*\[", text):
        yield text[: found.end()] + _OUR_GLOBS + text[found.end() :]
    # The space before the bracket marks a list that was one glob before.
    for found in re.finditer(rf"glob\s*[=:] *({_ONE_GLOB})", text):
        listed = f"[{_OUR_GLOBS}{found[1]} ]"
        yield text[: found.start(1)] + listed + text[found.end(1) :]
    for found in re.finditer(r"glob:.*\n(?=( *- ))", text):
        items = "".join(f"{found[1]}{glob}\n" for glob in EXCLUDE_GLOBS)
        yield text[: found.end()] + items + text[found.end() :]


def excluding_our_globs(exclude: object) -> Table:
    """What prek's other form of `exclude` means once it holds ours."""
    globs = exclude.get("glob") if isinstance(exclude, dict) else None
    return {"glob": EXCLUDE_GLOBS + (globs if isinstance(globs, list) else [globs])}


def without_our_globs(text: str) -> str:
    text = re.sub(rf"\[{re.escape(_OUR_GLOBS)}({_ONE_GLOB}) \]", r"\1", text, count=1)
    items = "".join(rf" *- {re.escape(glob)}\n" for glob in EXCLUDE_GLOBS)
    return re.sub(f"{re.escape(_OUR_GLOBS)}|{items}", "", text, count=1)
