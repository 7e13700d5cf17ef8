"""What an edit of a hook manager's file does to the gates. Bytes in, an answer out.

Paths are from the top. None stands for a file that does not exist.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gates.system.errors import UsageError
from gates.system.files import decode
from gates.trust.hook_configs import HookConfig, Pin, read_config
from gates.trust.hook_names import (
    CONFIG_PATHS,
    LEFTHOOK_LOCAL_CONFIGS,
    PREK_CONFIG,
    is_hook_config,
    is_hook_script,
)

_HARMLESS_KEYS = ("name", "verbose", "description", "fail_text")
_MOST_VALUES = 200  # of one entry; YAML's aliases can build values without end


class _Wiring(NamedTuple):
    entries: frozenset[str] = frozenset()
    switches: frozenset[str] = frozenset()
    pin: Pin | None = None


def _values(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield "table", len(value)
        for key in sorted(value, key=str):
            yield key
            yield from _values(value[key])
    elif isinstance(value, list | tuple):
        yield "list", len(value)
        for item in value:
            yield from _values(item)
    else:
        yield value


def _comparable(value: object) -> str:
    return repr(list(itertools.islice(_values(value), _MOST_VALUES)))


def _config(path: str, data: bytes | None) -> HookConfig:
    """A file that its manager cannot read holds no hook."""
    try:
        return read_config(path, decode(data or b"", path))
    except UsageError:
        return read_config(path, None)


def _wiring(path: str, data: bytes | None) -> _Wiring:
    config = _config(path, data)
    if not config.ours and path not in LEFTHOOK_LOCAL_CONFIGS:
        return _Wiring()
    entries = set()
    for hook in config.ours:
        settings = {k: v for k, v in hook.settings.items() if k not in _HARMLESS_KEYS}
        entries.add(_comparable([hook.stages, settings]))
    switches = frozenset(map(_comparable, config.switches))
    return _Wiring(frozenset(entries), switches, config.pin)


def changes_gates_entries(path: str, old: bytes | None, new: bytes | None) -> bool:
    """Whether our entries, their pin, or a setting that switches them off changes."""
    if not is_hook_config(path):
        return False
    if path == PREK_CONFIG and old is None and new is not None:
        return True  # prek then ignores the YAML file.
    return _wiring(path, old) != _wiring(path, new)


def weakens_gates_entries(path: str, old: bytes | None, new: bytes | None) -> bool:
    """Whether an entry of ours is lost or altered, or a switch is added.

    A new pin weakens nothing here, so that an automatic update can be made.
    """
    if not is_hook_config(path):
        return False
    before, after = _wiring(path, old), _wiring(path, new)
    if not before.entries <= after.entries:
        return True
    is_wired = bool(before.entries) or path in LEFTHOOK_LOCAL_CONFIGS
    return is_wired and not after.switches <= before.switches


def has_gates_entries(path: str, data: bytes | None) -> bool:
    return is_hook_config(path) and bool(_config(path, data).ours)


def find_pin(
    read: Callable[[str], bytes | None], tracked: Iterable[str] = ()
) -> Pin | None:
    """The version that a project pins, under whichever manager.

    `tracked` lists the project's paths, to find a Husky folder in an unusual place.
    """
    for path in (*CONFIG_PATHS, *filter(is_hook_script, tracked)):
        data = read(path)
        pin = _config(path, data).pin if data else None
        if pin:
            return pin
    return None
