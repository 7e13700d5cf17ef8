"""What our entry holds in pre-commit's and prek's configs, in either syntax."""

import re

from gates.hooks.checks import priority_of
from gates.setup.source import manifest
from gates.system.launchers import anywhere
from gates.trust.hook_configs import HookConfig, Pin, Table
from gates.trust.hook_names import COMMIT_GATES, PUSH_GATE

# Secret scanners flag signatures and keys, and spelling fixers rewrite them.
EXCLUDE = r"^\.reviews/|^\.gates/allowed_signers"
EXCLUDE_GLOBS = [".reviews/**", ".gates/allowed_signers"]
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
    hook = manifest()[name]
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
