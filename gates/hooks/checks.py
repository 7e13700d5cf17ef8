"""The quick checks that each gate is wired. Doctor shows them all; a new session is told of those that fail."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gates.hooks.config_file import CONFIG, HOOK_IDS, Config, hooks, parse
from gates.hooks.git_hooks import hooks_folder, is_installed
from gates.repo.git import Repo
from gates.system.errors import Refused
from gates.system.files import read_text
from gates.system.invocation import gates_command
from gates.system.text import quote, some

CLAUDE_SETTING = "gates.claude"
_STAGES = {"review-gate": {"pre-commit", "commit"}, "push-gate": {"pre-push", "push"}}


class Check(NamedTuple):
    name: str
    status: str  # "ok", "warn", or "fail" when a gate would not fire
    detail: str
    fix: str = ""


def wants_claude(repo: Repo) -> bool:
    """`gates init --no-claude` leaves this setting, so that doctor can tell a choice from a fault."""
    return repo.config(CLAUDE_SETTING) != "false"


def init_command(repo: Repo) -> str:
    return f"{gates_command()} init{'' if wants_claude(repo) else ' --no-claude'}"


def run_init(repo: Repo) -> str:
    return f"Run: {init_command(repo)}"


def _switch_back(repo: Repo) -> str:
    return f"git config core.hooksPath {quote(os.path.join(repo.common_dir, 'hooks'))}"


def _hooks_path_fix(repo: Repo, hook: str) -> str:
    folder = hooks_folder(repo)
    file = os.path.join(
        os.path.dirname(folder) if os.path.basename(folder) == "_" else folder, hook
    )  # `_` is Husky's
    call = f'h="$(git rev-parse --git-common-dir)/hooks/{hook}"; [ ! -x "$h" ] || "$h" "$@" || exit'
    if not os.path.isdir(folder):
        return f"Run: {_switch_back(repo)}"
    return (
        f"To keep the hooks there, add this line to {file} (an executable sh script):\n    {call}\n"
        f"To stop using them in this clone, run:\n    {_switch_back(repo)}"
    )


def _git_hook(repo: Repo, hook: str) -> Check:
    name, ours = f"{hook} hook", os.path.join(repo.common_dir, "hooks")
    if repo.run("config", "core.hooksPath", ok=(0, 1)) == b"\n":
        return Check(
            name,
            "fail",
            "core.hooksPath is empty, so git runs no hooks",
            f"Run: {_switch_back(repo)}",
        )
    if is_installed(repo, hook):
        return Check(name, "ok", "installed")
    if (
        repo.maybe(
            "config", "--type=bool", setting := f"hook.prek-managed-{hook}.enabled"
        )
        == "false"
    ):
        return Check(
            name, "fail", f"{setting} is false", f"Run: git config {setting} true"
        )
    if os.path.realpath(hooks_folder(repo)) == os.path.realpath(ours):
        return Check(name, "fail", "not installed, or not executable", run_init(repo))
    first = "" if os.path.exists(os.path.join(ours, hook)) else f"{run_init(repo)}\n"
    detail = f"core.hooksPath sends git to {hooks_folder(repo)}, where nothing starts the gates"
    return Check(name, "fail", detail, first + _hooks_path_fix(repo, hook))


def git_hooks(repo: Repo) -> list[Check]:
    return [_git_hook(repo, hook) for hook in ("pre-commit", "pre-push")]


def saved_config(repo: Repo) -> Config:
    path = os.path.join(repo.top, CONFIG)
    return parse(read_text(path) if os.path.exists(path) else None)


def switches(env: Mapping[str, object]) -> Iterator[str]:
    """The variables in `env` that turn a gate off."""
    for name in ("SKIP", "PREK_SKIP"):
        if set(HOOK_IDS) & set(str(env.get(name)).replace(" ", "").split(",")):
            yield name
    if env.get("GATES_BYPASS"):
        yield "GATES_BYPASS"


def _hook_faults(config: Config) -> Iterator[Check]:
    ours = {hook["id"]: hook for hook in hooks(config, ours=True)}
    for name in HOOK_IDS:
        if name not in ours:
            fix = f"Add `- id: {name}` to the gates entry there."
            yield Check(
                "config",
                "fail" if name in _STAGES else "warn",
                f"{CONFIG} has no {name}",
                fix,
            )
        elif name in _STAGES and not _STAGES[name] & set(
            ours[name].get("stages") or _STAGES[name]
        ):
            yield Check(
                "config",
                "fail",
                f"`stages` keeps {name} from running",
                f"Remove it from {name} in {CONFIG}.",
            )
    for name in switches(os.environ):
        yield Check(
            "environment",
            "fail",
            f"{name} is set, and turns a gate off",
            f"Run: unset {name}",
        )
    every = [hook for entry in config["repos"] for hook in entry["hooks"]]
    later = every[every.index(ours["review-gate"]) :] if "review-gate" in ours else []
    at_commit = _STAGES["review-gate"]
    if late := [
        h["id"]
        for h in later
        if h["id"] not in ours and at_commit & set(h.get("stages") or at_commit)
    ]:
        detail = f"{some(late)} would run after review-gate, and could change what it approved"
        yield Check(
            "hook order",
            "warn",
            detail,
            f"Move the gates entry to the end of {CONFIG}.",
        )


def hook_config(repo: Repo) -> list[Check]:
    try:
        config = saved_config(repo)
    except Refused as error:
        return [Check("config", "fail", str(error), f"Mend {CONFIG}.")]
    if not hooks(config, ours=True):
        return [Check("config", "fail", f"{CONFIG} has no gates hooks", run_init(repo))]
    return list(_hook_faults(config)) or [
        Check("config", "ok", "all four hooks, after the others")
    ]
