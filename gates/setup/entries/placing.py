"""Which file gets our entries, and with which pin."""

import functools
import os
import re
from collections.abc import Callable
from typing import NamedTuple

from gates.hooks.git_hooks import STARTS_FRAMEWORK
from gates.hooks.managers import FRAMEWORK, Manager
from gates.hooks.scripts import HUSKY
from gates.repo.edits import Edit, Edits, text_of
from gates.setup.entries import husky, lefthook, pre_commit, prek
from gates.setup.source import installed_source, release_of
from gates.system.errors import Refused
from gates.system.invocation import in_hook_environment
from gates.trust.hook_configs import HookConfig, Pin, read_config
from gates.trust.hook_entries import has_gates_entries
from gates.trust.hook_names import (
    CONFIG_PATHS,
    FRAMEWORK_CONFIGS,
    LEFTHOOK_LOCAL_CONFIGS,
    PREK_CONFIG,
    is_hook_script,
)

_LAST_WITH_THREE_HOOKS = (0, 1, 0)


class _Editor(NamedTuple):
    add: Callable[[str, str | None, Pin | None], str]
    remove: Callable[[str, str | None], str | None]


def _editor(path: str) -> _Editor:
    if is_hook_script(path):
        return _Editor(husky.with_gates, husky.without_gates)
    if path == PREK_CONFIG:
        return _Editor(prek.with_gates, prek.without_gates)
    if path in FRAMEWORK_CONFIGS:
        return _Editor(pre_commit.with_gates, pre_commit.without_gates)
    return _Editor(lefthook.with_gates, lefthook.without_gates)


def removal(path: str) -> Edit:
    return functools.partial(_editor(path).remove, path)


def config_after(edits: Edits, path: str) -> HookConfig:
    return read_config(path, text_of(edits.after(path), path))


def _possible_paths(manager: Manager) -> list[str]:
    paths = dict.fromkeys([*manager.paths, *CONFIG_PATHS])
    return [path for path in paths if path not in LEFTHOOK_LOCAL_CONFIGS]


def usual_pin(edits: Edits, manager: Manager) -> Pin | None:
    """What the project has, or had before an uninstall; else this copy's source."""
    for read in (edits.saved, edits.committed):
        for path in _possible_paths(manager):
            data = read(path)
            if data and has_gates_entries(path, data):
                return read_config(path, text_of(data, path)).pin
    return installed_source()


def _knows_the_one_hook(pin: Pin | None) -> bool:
    """An older gates has no `commit-gates`, and a commit's id does not tell its age."""
    if pin is None or pin == installed_source() or in_hook_environment():
        return True
    return (release_of(pin.rev) or ()) > _LAST_WITH_THREE_HOOKS


def _plan_entry(edits: Edits, path: str, given: Pin | None, pin: Pin | None) -> None:
    """The edit for a file that is to have all the gates."""

    def edit(text: str | None) -> str | None:
        text = _editor(path).add(path, text, pin)
        if _is_yaml_of_framework(path) and (given or _knows_the_one_hook(pin)):
            return pre_commit.with_one_commit_hook(path, text)
        return text

    edits.tracked(path, edit, whole=True, undo=removal(path))
    if edits.after(path) is None:  # Deleted from the work tree, where managers look.
        edits.written[path] = edits.in_index(path).data


def _is_yaml_of_framework(path: str) -> bool:
    return path in FRAMEWORK_CONFIGS and path != PREK_CONFIG


def _leave_the_framework(edits: Edits, manager: Manager) -> None:
    """Its hooks would run the gates twice, or not at all."""
    texts = [text_of(edits.after(path), path) or "" for path in manager.paths]
    is_still_called = re.search(STARTS_FRAMEWORK, "".join(texts))
    for path in FRAMEWORK_CONFIGS:
        if has_gates_entries(path, edits.saved(path)):

            def edit(text: str | None, path: str = path) -> str | None:
                left = removal(path)(text)
                return pre_commit.EMPTY if left is None and is_still_called else left

            edits.tracked(path, edit)


def _require_separate_files(edits: Edits, manager: Manager) -> None:
    real = {os.path.realpath(f"{edits.repo.top}/{path}") for path in manager.paths}
    if len(real) < len(manager.paths):
        raise Refused(
            f"{' and '.join(manager.paths)} are links to one script, but each needs "
            "an entry of its own. Make each a file that calls that script."
        )


def add_entries(
    edits: Edits, manager: Manager, given: Pin | None, is_adopted: bool
) -> None:
    pin = given or usual_pin(edits, manager)
    if manager.name != FRAMEWORK:
        _require_separate_files(edits, manager)
        for path in manager.paths:
            _plan_entry(edits, path, given, pin)
            if manager.name == HUSKY:
                edits.make_executable(path)
        _leave_the_framework(edits, manager)
        return
    path = manager.place
    if given or not is_adopted or not config_after(edits, path).ours:
        _plan_entry(edits, path, given, pin)
    elif _is_yaml_of_framework(path) and _knows_the_one_hook(pin):
        # A team that chose only some of the gates keeps its choice.
        edits.tracked(path, functools.partial(pre_commit.with_one_commit_hook, path))


def remove_entries(edits: Edits, manager: Manager) -> None:
    for path in _possible_paths(manager):
        versions = (edits.saved(path), edits.committed(path))
        if any(b"gate" in (data or b"") for data in versions):
            edits.tracked(path, removal(path))
