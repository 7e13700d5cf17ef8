"""Our entries in `.pre-commit-config.yaml`."""

import copy
import re
from collections.abc import Callable
from typing import Any

import yaml

from gates.clients.claude.settings_file import anywhere
from gates.hooks.config_file import (
    CONFIG,
    HOOK_IDS,
    Config,
    hooks,
    is_ours,
    our_repo,
    parse,
)
from gates.setup.source import Source, manifest
from gates.system import yaml_edit
from gates.system.errors import Refused, UsageError
from gates.system.yaml_edit import Style

# Secret scanners flag signatures and keys, and spelling fixers rewrite them.
EXCLUDE = r"^\.reviews/|^\.gates/allowed_signers"
DEFAULTS = {
    "default_install_hook_types": ["pre-commit", "pre-push"],
    "default_stages": ["pre-commit"],
}
EMPTY = "repos: []\n"


def source_of(config: Config) -> Source | None:
    repo = our_repo(config)
    return Source(repo["repo"], str(repo["rev"])) if repo and "rev" in repo else None


def _local_hook(hook: Config) -> Config:
    program, _, words = hook["entry"].partition(" ")
    local = {
        **hook,
        "entry": f"sh -c '{anywhere(program)} \"$@\"' -- {words}",
        "language": "system",
    }
    return {key: value for key, value in local.items() if key != "description"}


def _python_override(config: Config) -> Config:
    """A project's default Python would otherwise be ours too, and may be too old to install gates."""
    defaults = config.get("default_language_version")
    found = (
        re.search(r"(\d)\.(\d+)", str(defaults.get("python")))
        if isinstance(defaults, dict)
        else None
    )
    return (
        {"language_version": "python3"}
        if found and (int(found[1]), int(found[2])) < (3, 11)
        else {}
    )


def _checked(
    text: str, edit: Callable[[], str], expect: Callable[[Config], object], what: str
) -> str:
    """Makes one edit, and proves by parsing that it meant what `expect` does to the data, and nothing else."""
    expected = copy.deepcopy(parse(text))
    expect(expected)
    try:
        if parse(new := edit()) == expected:
            return new
    except (ValueError, UsageError):
        pass
    if "\r" in text:
        raise Refused(
            f"{CONFIG} has lines that end in CR alone. Save it with LF or CRLF, then try again."
        )
    raise Refused(
        f"{CONFIG} is laid out in a way that gates cannot edit safely. Please {what}, then try again."
    )


def _set(text: str, key: str, value: object) -> str:
    return _checked(
        text,
        lambda: yaml_edit.add_key(text, key, value, "repos"),
        lambda c: c.update({key: value}),
        f"set {key}",
    )


def _unset(text: str, key: str) -> str:
    return _checked(
        text,
        lambda: yaml_edit.remove_key(text, key),
        lambda c: c.pop(key),
        f"remove {key}",
    )


def _items(config: Any, route: yaml_edit.Route) -> Any:
    return _items(config[route[0]], route[1:]) if route else config


def _append(text: str, route: yaml_edit.Route, item: Config) -> str:
    def edit() -> str:
        last = len(parse(text)["repos"]) - 1
        inner = (
            yaml_edit.style_of(text, ("repos", last, "hooks"), Style())
            if last >= 0
            else Style()
        )
        return yaml_edit.append_item(text, route, item, inner)

    return _checked(
        text,
        edit,
        lambda c: _items(c, route).append(item),
        f"add {', '.join(HOOK_IDS)} to it by hand",
    )


def _remove(text: str, route: yaml_edit.Route, number: int) -> str:
    return _checked(
        text,
        lambda: yaml_edit.remove_item(text, route, number),
        lambda config: _items(config, route).pop(number),
        "remove the gates hooks by hand",
    )


def _change_exclude(text: str, old: str, new: str) -> str:
    return _checked(
        text,
        lambda: yaml_edit.replace_in_value(text, ["exclude"], old, new),
        lambda config: config.update(exclude=config["exclude"].replace(old, new, 1)),
        f"{'add' if EXCLUDE in new else 'remove'} {EXCLUDE} in its top-level `exclude` by hand",
    )


def _with_exclude(text: str) -> str:
    config = parse(text)
    if "exclude" not in config:
        return _set(text, "exclude", EXCLUDE)
    pattern = config["exclude"]
    if ".reviews" in str(pattern):
        return text
    if not isinstance(pattern, str):  # prek also takes globs.
        raise Refused(
            f"Add .reviews/** to the top-level `exclude` of {CONFIG}, then try again."
        )
    flags = re.match(r"\s*(\(\?[a-zA-Z]+\))+", pattern)  # They must stay first.
    start = flags[0].strip() if flags else ""
    return _change_exclude(text, start, f"{start}{EXCLUDE}|")


def _without_hooks(text: str) -> str:
    for number, repo in reversed(list(enumerate(parse(text)["repos"]))):
        ours = [
            place for place, hook in enumerate(repo["hooks"]) if is_ours(repo, hook)
        ]
        if ours and len(ours) == len(repo["hooks"]):
            text = _remove(text, ["repos"], number)
            continue
        for place in reversed(ours):
            text = _remove(text, ["repos", number, "hooks"], place)
    return text


def _with_hooks(text: str, source: Source | None) -> str:
    config = parse(text)
    wanted = sorted(manifest(), key=lambda hook: HOOK_IDS.index(hook["id"]))
    wanted = [
        {"id": hook["id"], **_python_override(config)} if source else _local_hook(hook)
        for hook in wanted
    ]
    repo = our_repo(config)
    if repo is None:
        return _append(
            text,
            ["repos"],
            {**(source._asdict() if source else {"repo": "local"}), "hooks": wanted},
        )
    if source != source_of(config):
        return _with_hooks(_without_hooks(text), source)
    present = {hook["id"] for hook in hooks(config, ours=True)}
    for hook in wanted:
        if hook["id"] not in present:
            text = _append(text, ["repos", config["repos"].index(repo), "hooks"], hook)
    return text


def with_gates(text: str | None, source: Source | None) -> str:
    """With no source, the hooks are local ones."""
    config = parse(text)
    if not text or "repos" not in (yaml.safe_load(text) or ()):
        text = (text or "") + EMPTY
    # Beside other hooks these keys would change when those run, so there the push gate gets a git hook of its own.
    if not hooks(config, ours=False) and not DEFAULTS.keys() & config.keys():
        for key, value in DEFAULTS.items():
            text = _set(text, key, value)
    return _with_hooks(_with_exclude(text), source)


def without_gates(text: str | None) -> str | None:
    if text is None or our_repo(parse(text)) is None:
        return text
    text = _without_hooks(text)
    config = parse(text)
    if config.get("exclude") == EXCLUDE:
        text = _unset(text, "exclude")
    elif isinstance(config.get("exclude"), str) and f"{EXCLUDE}|" in config["exclude"]:
        text = _change_exclude(text, f"{EXCLUDE}|", "")
    for key, value in DEFAULTS.items():
        if not config["repos"] and config.get(key) == value:
            text = _unset(text, key)
    return None if text == EMPTY else text
