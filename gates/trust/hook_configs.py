"""The one reader of hook managers' files: pre-commit, prek, lefthook and Husky."""

import functools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gates.system.errors import UsageError
from gates.trust.hook_names import (
    AGENTS_GATE,
    COMMIT_GATES,
    FRAMEWORK_CONFIGS,
    GATES_AT_COMMIT,
    GIT_HOOKS,
    HOOK_IDS,
    LEFTHOOK_JOBS,
    PII_GATE,
    PRE_COMMIT,
    PRE_PUSH,
    PUSH_GATE,
    REVIEW_GATE,
    is_hook_script,
)

Table = dict[str, Any]

ENTRY_START = "# Added by gates init."
ENTRY_END = "# End of gates."
_MOST_HOOKS = 10_000  # YAML's aliases can make millions from a small file.
_STAGE_NAMES = {"commit": PRE_COMMIT, "push": PRE_PUSH}  # pre-commit's older names
_GATES_OF_COMMAND = {
    "check --all-gates": GATES_AT_COMMIT,
    "check": (REVIEW_GATE,),
    "pii": (PII_GATE,),
    "lint-agents": (AGENTS_GATE,),
    "verify": (PUSH_GATE,),
}
_GATES_CALL = rf"""(?<![\w-])gates(?:\.exe)?["']?\s+({"|".join(_GATES_OF_COMMAND)})\b"""
# An exit that can only be a failure stops the commit, and so switches nothing off.
_FAILING_EXIT = r"\bexit [1-9]|\|\| exit(?: \$\?)?\s*(?:;|$)"
_SWITCH = r"(?<![\w-])exit\b|(?:^|[;&|]|then|else)\s*exec\b|SKIP=|GATES_BYPASS="


class Pin(NamedTuple):
    """The version of gates that a project names."""

    repo: str
    rev: str


class Hook(NamedTuple):
    id: str
    gates: tuple[str, ...]  # those that it runs; none if it is someone else's
    stages: tuple[str, ...]  # the git hooks that start it
    settings: Table


class HookConfig(NamedTuple):
    path: str
    hooks: tuple[Hook, ...]  # in the order that they are started in
    pin: Pin | None
    settings: Table  # the whole file; empty for a script
    switches: tuple[object, ...]  # what, outside our hooks, may keep them from running

    @property
    def ours(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook.gates]

    @property
    def others(self) -> list[Hook]:
        return [hook for hook in self.hooks if not hook.gates]

    def hook_for(self, gate: str) -> Hook | None:
        """The hook through which git starts this gate."""
        for hook in self.hooks:
            if gate in hook.gates and stage_of(gate) in hook.stages:
                return hook
        return None


def stage_of(gate: str) -> str:
    return PRE_PUSH if gate == PUSH_GATE else PRE_COMMIT


def read_config(path: str, text: str | None) -> HookConfig:
    """`path` is from the top, and says whose file this is. Raises UsageError."""
    if is_hook_script(path):
        return _read_script(path, text or "")
    if path in FRAMEWORK_CONFIGS:
        return _read_framework(path, load_framework(path, text))
    return _read_lefthook(path, load_lefthook(path, text))


@functools.lru_cache(maxsize=16)
def _load_yaml(text: str) -> object:
    """Slow enough to keep, so no caller may change what it returns."""
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        cause = re.sub(r'in "<unicode string>",|:\n.*\n *\^', "", str(error))
        raise ValueError(" ".join(cause.split())) from error


def _load_toml(text: str) -> object:
    import tomli  # prek reads TOML 1.1, which `tomllib` does not.

    return tomli.loads(text)


def _load_json(text: str) -> object:
    string = r'("(?:\\.|[^"\\])*")'
    text = re.sub(rf"{string}|//[^\n]*|(?s:/\*.*?\*/)", r"\1", text)
    return json.loads(re.sub(rf"{string}|,(?=\s*[\]}}])", r"\1", text))


def _load(path: str, text: str | None) -> object:
    loader: Callable[[str], object]
    form, loader = "YAML", _load_yaml
    if path.endswith(".toml"):
        form, loader = "TOML", _load_toml
    elif path.endswith((".json", ".jsonc")):
        form, loader = "JSON", _load_json
    if not text or text.isspace():
        return {}
    try:
        return loader(text) or {}
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid {form}: {error}. Mend it, then try again."
        ) from error


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _as_table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


# pre-commit and prek


def _all_have(items: object, key: str) -> bool:
    if not isinstance(items, list):
        return False
    return all(isinstance(_as_table(item).get(key), str) for item in items)


def load_framework(path: str, text: str | None) -> Table:
    """The config as data. It has `repos`, each has `hooks`, and each of those an id."""
    config = _load(path, text)
    if isinstance(config, list):
        raise UsageError(
            f"{path} is in an old format. Update it with: pre-commit migrate-config"
        )
    malformed = UsageError(
        f"{path} is not a list of `repos` with `hooks`. "
        "See why with: pre-commit validate-config"
    )
    if not isinstance(config, dict):
        raise malformed
    repos = config.get("repos") or []
    if not _all_have(repos, "repo"):
        raise malformed
    if sum(len(_as_list(repo.get("hooks"))) for repo in repos) > _MOST_HOOKS:
        raise UsageError(f"{path} has over {_MOST_HOOKS} hooks. Make it smaller.")
    if not all(_all_have(repo.get("hooks"), "id") for repo in repos):
        raise malformed
    return {**config, "repos": repos}


def our_hooks_in(repo: Table) -> list[Table]:
    """Of one entry under `repos`. Another project may have a `pii-gate` too."""
    hooks = [hook for hook in repo["hooks"] if hook["id"] in HOOK_IDS]
    if repo["repo"] == "local":
        return [h for h in hooks if re.search(r"\bgates\b", _text(h.get("entry")))]
    ids = {hook["id"] for hook in hooks}
    if "gates" in repo["repo"] or ids & {COMMIT_GATES, REVIEW_GATE, PUSH_GATE}:
        return hooks
    return []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _stages(listed: object) -> tuple[str, ...]:
    names = map(_text, _as_list(listed)[:20])
    return tuple(_STAGE_NAMES.get(name, name) for name in names)


def _framework_hooks(config: Table, repo: Table) -> Iterator[Hook]:
    usual = _stages(config.get("default_stages")) or GIT_HOOKS
    ours = {id(hook) for hook in our_hooks_in(repo)}
    for hook in repo["hooks"]:
        name, stages = hook["id"], _stages(hook.get("stages"))
        if id(hook) not in ours:
            yield Hook(name, (), stages or usual, hook)
            continue
        if not stages and repo["repo"] != "local":
            stages = (stage_of(name),)  # from our manifest
        gates = GATES_AT_COMMIT if name == COMMIT_GATES else (name,)
        yield Hook(name, gates, stages or usual, hook)


def _framework_pin(config: Table) -> Pin | None:
    for repo in config["repos"]:
        rev = repo.get("rev")
        if our_hooks_in(repo) and isinstance(rev, str | int | float):
            return Pin(repo["repo"], str(rev))
    return None


def _framework_switches(config: Table) -> Iterator[object]:
    installed = _stages(config.get("default_install_hook_types")) or (PRE_COMMIT,)
    for hook in GIT_HOOKS:
        if hook not in installed:
            yield f"{hook} is not installed by default"
    if not _passes_filters(config, "\0"):  # a name that no real pattern is aimed at
        yield "not every file is checked"


def _read_framework(path: str, config: Table) -> HookConfig:
    hooks: list[Hook] = []
    for repo in config["repos"]:
        hooks += _framework_hooks(config, repo)
    switches = tuple(_framework_switches(config))
    return HookConfig(path, tuple(hooks), _framework_pin(config), config, switches)


def _matches(pattern: object, path: str) -> bool:
    if isinstance(pattern, str):
        return bool(re.search(pattern, path))
    from fnmatch import fnmatchcase

    globs = _as_table(pattern).get("glob")  # prek's own form
    for glob in map(_text, _as_list(globs) or [globs]):
        if fnmatchcase(path, glob) or fnmatchcase(path, glob.replace("**/", "")):
            return True
    return False


def _passes_filters(settings: Table, path: str) -> bool:
    try:
        if settings.get("files") and not _matches(settings["files"], path):
            return False
        return not _matches(settings.get("exclude"), path)
    except re.error:
        return True


def is_given_file(config: HookConfig, hook: Hook, path: str) -> bool:
    """Whether `files` and `exclude` let pre-commit or prek pass this path to a hook."""
    if config.path not in FRAMEWORK_CONFIGS:
        return True
    levels = (config.settings, hook.settings)
    return all(_passes_filters(settings, path) for settings in levels)


# Shell commands, which lefthook's jobs and Husky's scripts both are


def _code_lines(script: str) -> list[str]:
    lines = (line.strip() for line in script.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def gates_run_by(script: str) -> tuple[str, ...]:
    calls = re.findall(_GATES_CALL, "\n".join(_code_lines(script)))
    return tuple(gate for call in calls for gate in _GATES_OF_COMMAND[call])


def _command_pin(hooks: list[Hook]) -> Pin | None:
    """It stands in the line that tells a colleague how to install gates."""
    for hook in hooks:
        found = re.search(r"pipx install git\+(\S+)@(\S+)", _text(hook.settings["run"]))
        if found:
            from urllib.parse import unquote

            return Pin(found[1], unquote(found[2]))
    return None


# lefthook


def load_lefthook(path: str, text: str | None) -> Table:
    config = _load(path, text)
    if not isinstance(config, dict):
        raise UsageError(
            f"{path} is not a table of hooks. See why with: lefthook validate"
        )
    return config


def _lefthook_jobs(section: Table) -> Iterator[tuple[str, Table]]:
    """In lefthook's order: jobs, then commands and scripts, each by name."""
    for job in map(_as_table, _as_list(section.get("jobs"))):
        yield _text(job.get("name")), job
    for kind in ("commands", "scripts"):
        named = _as_table(section.get(kind))
        for name in sorted(named, key=str):
            yield str(name), _as_table(named[name])


def _lefthook_switches(stage: str, section: Table) -> Iterator[object]:
    ours = LEFTHOOK_JOBS[stage]
    for key in ("skip", "only"):
        if section.get(key):
            yield [stage, key, section[key]]
    if ours in _as_list(section.get("exclude_tags")):
        yield [stage, "exclude_tags"]
    for name, job in _lefthook_jobs(section):
        if name == ours and not gates_run_by(_text(job.get("run"))):
            yield [stage, job]  # as in a local file, which is merged over ours


def _read_lefthook(path: str, config: Table) -> HookConfig:
    hooks = []
    switches: list[object] = []
    for stage in GIT_HOOKS:
        section = _as_table(config.get(stage))
        switches += _lefthook_switches(stage, section)
        for name, job in _lefthook_jobs(section):
            hooks.append(Hook(name, gates_run_by(_text(job.get("run"))), (stage,), job))
    pin = _command_pin([hook for hook in hooks if hook.gates])
    return HookConfig(path, tuple(hooks), pin, config, tuple(switches))


# Husky


def _script_parts(script: str) -> Iterator[str]:
    """Our marked entry as a whole, and each other line of code."""
    entry = rf"(?ms)^({re.escape(ENTRY_START)}.*?^{re.escape(ENTRY_END)})"
    for number, part in enumerate(re.split(entry, script)):
        lines = _code_lines(part)
        if number % 2:
            yield "\n".join(lines)
        else:
            yield from lines


def _script_switches(before: list[str]) -> Iterator[object]:
    """What, in the lines before ours, may end the script or pass over ours."""
    for line in before:
        if re.search(_SWITCH, re.sub(_FAILING_EXIT, "", line)):
            yield line
    code = "\n".join(before)
    opened = re.findall(r"(?m)(?:^|[;&|])\s*(?:if|case|for|while|until)\b", code)
    closed = re.findall(r"(?m)(?:^|;)\s*(?:fi|esac|done)\b", code)
    if len(opened) > len(closed) or code.endswith(("||", "&&", "\\", "{")):
        yield "under a condition"


def _read_script(path: str, script: str) -> HookConfig:
    stage = path.rpartition("/")[2]
    parts = list(_script_parts(script))
    hooks: list[Hook] = []
    switches: tuple[object, ...] = ()
    for number, part in enumerate(parts):
        hook = Hook(part, gates_run_by(part), (stage,), {"run": part})
        if hook.gates and not any(earlier.gates for earlier in hooks):
            switches = tuple(_script_switches(parts[:number]))
        hooks.append(hook)
    pin = _command_pin([hook for hook in hooks if hook.gates])
    return HookConfig(path, tuple(hooks), pin, {}, switches)
