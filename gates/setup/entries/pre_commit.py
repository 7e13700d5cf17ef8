"""Our entry in `.pre-commit-config.yaml`."""

import copy
from collections.abc import Callable
from typing import Any

import yaml

from gates.setup.entries.checked import first_that_holds
from gates.setup.entries.framework import (
    DEFAULTS,
    EXCLUDE,
    excluding_our_globs,
    hook_entry,
    pattern_flags,
    repo_entry,
    wants_defaults,
    with_our_globs,
    without_our_globs,
)
from gates.system import yaml_edit
from gates.system.yaml_edit import Route, Style
from gates.trust.hook_configs import (
    HookConfig,
    Pin,
    Table,
    load_framework,
    our_hooks_in,
    read_config,
)
from gates.trust.hook_names import COMMIT_GATES, GATES_AT_COMMIT, PUSH_GATE

EMPTY = "repos: []\n"


def _at(config: Any, route: Route) -> Any:
    for step in route:
        config = config[step]
    return config


class _File:
    """Each edit is proved by parsing to mean what it should, and nothing else."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text

    @property
    def data(self) -> Table:
        return load_framework(self.path, self.text)

    @property
    def config(self) -> HookConfig:
        return read_config(self.path, self.text)

    def _edit(
        self, edit: Callable[[str], str], meaning: Callable[[Any], object], by_hand: str
    ) -> None:
        expected = copy.deepcopy(self.data)
        meaning(expected)
        self.text = first_that_holds(
            self.path,
            self.text,
            lambda: [edit(self.text)],
            lambda new: load_framework(self.path, new) == expected,
            f"{by_hand} by hand.",
        )

    def set(self, key: str, value: object) -> None:
        self._edit(
            lambda text: yaml_edit.add_key(text, key, value, "repos"),
            lambda data: data.update({key: value}),
            f"set {key}",
        )

    def unset(self, key: str) -> None:
        self._edit(
            lambda text: yaml_edit.remove_key(text, [key]),
            lambda data: data.pop(key),
            f"remove {key}",
        )

    def append(self, route: Route, item: Table) -> None:
        def edit(text: str) -> str:
            last = len(self.data["repos"]) - 1
            style = Style()
            if last >= 0:
                style = yaml_edit.style_of(text, ["repos", last, "hooks"])
            return yaml_edit.append_item(text, route, item, style)

        by_hand = f"add {COMMIT_GATES} and {PUSH_GATE} to it"
        self._edit(edit, lambda data: _at(data, route).append(item), by_hand)

    def remove(self, route: Route, number: int) -> None:
        self._edit(
            lambda text: yaml_edit.remove_item(text, route, number),
            lambda data: _at(data, route).pop(number),
            "remove the gates hooks",
        )

    def add_our_globs(self) -> None:
        expected = {**self.data, "exclude": excluding_our_globs(self.data["exclude"])}
        self.text = first_that_holds(
            self.path,
            self.text,
            lambda: with_our_globs(self.text),
            lambda new: load_framework(self.path, new) == expected,
            "add .reviews/** to its top-level `exclude` by hand.",
        )

    def replace_in_exclude(self, old: str, new: str) -> None:
        verb = "add" if EXCLUDE in new else "remove"
        self._edit(
            lambda text: yaml_edit.replace_in_value(text, ["exclude"], old, new),
            lambda data: data.update(exclude=data["exclude"].replace(old, new, 1)),
            f"{verb} {EXCLUDE} in its top-level `exclude`",
        )


def _exclude_our_files(file: _File) -> None:
    if "exclude" not in file.data:
        file.set("exclude", EXCLUDE)
        return
    pattern = file.data["exclude"]
    if ".reviews" in str(pattern):
        return
    if not isinstance(pattern, str):
        file.add_our_globs()
        return
    flags = pattern_flags(pattern)
    file.replace_in_exclude(flags, f"{flags}{EXCLUDE}|")


def _remove_hooks(file: _File, ids: tuple[str, ...] | None = None) -> None:
    """All of ours, or those with these ids. From the end, so that places stay."""
    for number, repo in reversed(list(enumerate(file.data["repos"]))):
        going = [h for h in our_hooks_in(repo) if ids is None or h["id"] in ids]
        if going and going == repo["hooks"]:
            file.remove(["repos"], number)
            continue
        for hook in reversed(going):
            file.remove(["repos", number, "hooks"], repo["hooks"].index(hook))


def _append_hook(file: _File, name: str) -> None:
    """To the entry that has our others."""
    repos = file.data["repos"]
    number = max(place for place, repo in enumerate(repos) if our_hooks_in(repo))
    hook = hook_entry(file.config, name, file.config.pin)
    file.append(["repos", number, "hooks"], hook)


def has_three_plain_hooks(config: HookConfig) -> bool:
    """Whether each commit gate has a hook of its own, with no setting of the user's."""
    separate = {hook.id: hook for hook in config.ours if hook.id != PUSH_GATE}
    if separate.keys() != set(GATES_AT_COMMIT):
        return False
    return all(
        hook.settings in ({"id": name}, hook_entry(config, name, config.pin))
        for name, hook in separate.items()
    )


def with_one_commit_hook(path: str, text: str | None) -> str | None:
    if text is None or not has_three_plain_hooks(read_config(path, text)):
        return text
    file = _File(path, text)
    _append_hook(file, COMMIT_GATES)
    _remove_hooks(file, GATES_AT_COMMIT)
    return file.text


def with_gates(path: str, text: str | None, pin: Pin | None) -> str:
    """An entry that is there keeps its hooks, and gains those that it lacks."""
    load_framework(path, text)  # which refuses what is no config
    if not text or "repos" not in (yaml.safe_load(text) or ()):
        text = (text or "") + EMPTY
    file = _File(path, text)
    if wants_defaults(file.config):
        for key, value in DEFAULTS.items():
            file.set(key, value)
    _exclude_our_files(file)
    if file.config.ours and file.config.pin != pin:
        _remove_hooks(file)
    if not file.config.ours:
        file.append(["repos"], repo_entry(file.config, pin))
    present = {gate for hook in file.config.ours for gate in hook.gates}
    for gate in (*GATES_AT_COMMIT, PUSH_GATE):
        if gate not in present:
            _append_hook(file, gate)
    return file.text


def without_gates(path: str, text: str | None) -> str | None:
    if text is None or not read_config(path, text).ours:
        return text
    file = _File(path, text)
    _remove_hooks(file)
    left = file.data
    pattern = left.get("exclude")
    if pattern == EXCLUDE:
        file.unset("exclude")
    elif isinstance(pattern, str) and f"{EXCLUDE}|" in pattern:
        file.replace_in_exclude(f"{EXCLUDE}|", "")
    elif isinstance(pattern, dict):
        file.text = without_our_globs(file.text)
    for key, value in DEFAULTS.items():
        if not left["repos"] and left.get(key) == value:
            file.unset(key)
    return None if file.text == EMPTY else file.text
