"""Our two commands in lefthook's config, be it YAML, TOML or JSON."""

import json
from collections.abc import Iterator
from typing import Any

from gates.setup.entries import toml_text
from gates.setup.entries.checked import first_that_holds
from gates.setup.entries.command import as_url, gates_call
from gates.system import json_edit, yaml_edit
from gates.trust.hook_configs import (
    ENTRY_START,
    Pin,
    Table,
    load_lefthook,
    read_config,
)
from gates.trust.hook_names import GIT_HOOKS, LEFTHOOK_JOBS, PRE_COMMIT, PRE_PUSH

_ARGUMENTS = {
    # lefthook stages a formatter's fixes only when all its jobs have ended.
    PRE_COMMIT: "check --all-gates --no-unstaged",
    PRE_PUSH: "verify '{1}' '{2}'",
}
_NEVER_SKIPPED = (
    "# lefthook skips a command that has no files, so this one has {files}\n"
)
Route = tuple[str, ...]


def _route(hook: str) -> Route:
    return hook, "commands", LEFTHOOK_JOBS[hook]


def _job(path: str, hook: str, pin: Pin | None) -> Table:
    run = _NEVER_SKIPPED + gates_call(_ARGUMENTS[hook], pin)
    job: Table = {"files": f"echo {path}", "run": run}
    if hook == PRE_PUSH:
        job["use_stdin"] = True
    return job


def _at(config: Table, route: Route) -> Any:
    value: Any = config
    for key in route:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _with_value(config: object, route: Route, value: Table | None) -> Any:
    """A copy. With None the key goes, and so does each table that this leaves empty."""
    if not route:
        return value
    copy = dict(config) if isinstance(config, dict) else {}
    copy[route[0]] = _with_value(copy.get(route[0]), route[1:], value)
    if not copy[route[0]]:
        del copy[route[0]]
    return copy


def _additions(path: str, text: str, route: Route, job: Table) -> Iterator[str]:
    config = load_lefthook(path, text)
    if path.endswith(".toml"):
        yield toml_text.appended(text, toml_text.table(f"[{'.'.join(route)}]", job))
    elif path.endswith((".json", ".jsonc")):
        yield json_edit.rewrite(text or "{}\n", _with_value(config, route, job))
    else:
        depth = 0
        while route[depth] in (_at(config, route[:depth]) or ()):
            depth += 1
        missing = _with_value(None, route[depth:], job)
        yield yaml_edit.append_keys(text, route[:depth], missing, ENTRY_START)


def _removals(path: str, text: str, route: Route) -> Iterator[str]:
    if path.endswith(".toml"):
        yield from toml_text.without_a_table(text, f"[{'.'.join(route)}]")
        return
    if path.endswith((".json", ".jsonc")):
        yield json_edit.rewrite(
            text, _with_value(load_lefthook(path, text), route, None)
        )
        return
    # Our comment stands above the outermost key that we added.
    levels = [route[:depth] for depth in range(1, len(route) + 1)]
    for level in levels:
        if yaml_edit.line_above(text, level) == ENTRY_START:
            yield yaml_edit.remove_key(text, level, with_line_above=True)
    for level in levels:
        yield yaml_edit.remove_key(text, level)


def _with_job(path: str, text: str, route: Route, job: Table) -> str:
    expected = _with_value(load_lefthook(path, text), route, job)
    return first_that_holds(
        path,
        text,
        lambda: _additions(path, text, route, job),
        lambda new: load_lefthook(path, new) == expected,
        f"add this as {'.'.join(route)} by hand:\n{json.dumps(job, indent=2)}",
    )


def _without_job(path: str, text: str, route: Route) -> str:
    if _at(load_lefthook(path, text), route) is None:
        return text
    expected = _with_value(load_lefthook(path, text), route, None)

    def holds(new: str) -> bool:
        config = load_lefthook(path, new)
        is_gone = _at(config, route) is None
        return is_gone and _with_value(config, route, None) == expected

    by_hand = f"remove {'.'.join(route)} by hand."
    return first_that_holds(
        path, text, lambda: _removals(path, text, route), holds, by_hand
    )


def without_gates(path: str, text: str | None) -> str | None:
    for hook in reversed(GIT_HOOKS):
        text = text and _without_job(path, text, _route(hook))
    return text


def with_gates(path: str, text: str | None, pin: Pin | None) -> str:
    if read_config(path, text).pin != (pin and as_url(pin)):
        text = without_gates(path, text)
    text = text or ""
    for hook in GIT_HOOKS:
        if not any(hook in job.stages for job in read_config(path, text).ours):
            text = _without_job(path, text, _route(hook))
            text = _with_job(path, text, _route(hook), _job(path, hook, pin))
    return text
