"""The quick checks that each gate is wired. Doctor shows them all; a new session is told of those that fail."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from gates.bridge import session_settings
from gates.bridge.githooks import hooks_folder, is_installed
from gates.bridge.main import EVENTS
from gates.bridge.session_config import CONFIG, HOOK_IDS, Config, hooks, parse
from gates.bridge.session_settings import Registration
from gates.core.errors import Refused
from gates.core.files import read_text
from gates.core.invocation import gates_command
from gates.core.text import quote, some
from gates.repo.git import Repo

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


def run_init(repo: Repo) -> str:
    return f"Run: {gates_command()} init{'' if wants_claude(repo) else ' --no-claude'}"


def _hooks_path_fix(repo: Repo, hook: str) -> str:
    folder = hooks_folder(repo)
    file = os.path.join(os.path.dirname(folder) if os.path.basename(folder) == "_" else folder, hook)  # `_` is Husky's
    call = f'h="$(git rev-parse --git-common-dir)/hooks/{hook}"; [ ! -x "$h" ] || "$h" "$@" || exit'
    switch = f"git config core.hooksPath {quote(os.path.join(repo.common_dir, 'hooks'))}"
    if not os.path.isdir(folder) or not repo.config("core.hooksPath"):
        return f"Run: {switch}"
    return (
        f"To keep the hooks there, add this line to {file} (an executable sh script):\n    {call}\n"
        f"To stop using them in this clone, run:\n    {switch}"
    )


def git_hooks(repo: Repo) -> Iterator[Check]:
    for hook in ("pre-commit", "pre-push"):
        name, ours = f"{hook} hook", os.path.join(repo.common_dir, "hooks")
        if is_installed(repo, hook):
            yield Check(name, "ok", "installed")
        elif os.path.realpath(hooks_folder(repo)) == os.path.realpath(ours):
            yield Check(name, "fail", "not installed, or not executable", run_init(repo))
        else:
            first = "" if os.path.exists(os.path.join(ours, hook)) else f"{run_init(repo)}\n"
            detail = f"core.hooksPath sends git to {hooks_folder(repo)}, where nothing starts the gates"
            yield Check(name, "fail", detail, first + _hooks_path_fix(repo, hook))


def saved_config(repo: Repo) -> Config:
    path = os.path.join(repo.top, CONFIG)
    return parse(read_text(path) if os.path.exists(path) else None)


def _hook_faults(config: Config) -> Iterator[Check]:
    ours = {hook["id"]: hook for hook in hooks(config, ours=True)}
    for name in HOOK_IDS:
        if name not in ours:
            fix = f"Add `- id: {name}` to the gates entry there."
            yield Check("config", "fail" if name in _STAGES else "warn", f"{CONFIG} has no {name}", fix)
        elif name in _STAGES and not _STAGES[name] & set(ours[name].get("stages") or _STAGES[name]):
            yield Check("config", "fail", f"`stages` keeps {name} from running", f"Remove it from {name} in {CONFIG}.")
        elif name in os.environ.get("SKIP", "").replace(" ", "").split(","):
            yield Check("config", "fail", f"SKIP in the environment names {name}", "Run: unset SKIP")
    every = [hook for entry in config["repos"] for hook in entry["hooks"]]
    later = every[every.index(ours["review-gate"]) :] if "review-gate" in ours else []
    at_commit = _STAGES["review-gate"]
    if late := [h["id"] for h in later if h["id"] not in ours and at_commit & set(h.get("stages") or at_commit)]:
        detail = f"{some(late)} would run after review-gate, and could change what it approved"
        yield Check("hook order", "warn", detail, f"Move the gates entry to the end of {CONFIG}.")


def hook_config(repo: Repo) -> list[Check]:
    try:
        config = saved_config(repo)
    except Refused as error:
        return [Check("config", "fail", str(error), f"Mend {CONFIG}.")]
    if not hooks(config, ours=True):
        fix = f"Add the entry that `{gates_command()} init --help` shows."
        return [Check("config", "fail", f"{CONFIG} has no gates hooks", fix)]
    return list(_hook_faults(config)) or [Check("config", "ok", "all four hooks, after the others")]


def _missed(found: list[Registration]) -> Iterator[str]:
    for event, matcher in EVENTS.items():
        here = [registration for registration in found if registration.event == event]
        if matcher is None:
            yield from () if any(registration.fires_for("") for registration in here) else [event]
        else:
            yield from (f"{event}({tool})" for tool in matcher.split("|") if not any(r.fires_for(tool) for r in here))


def claude_settings(repo: Repo) -> tuple[list[Check], list[Registration]]:
    """The faults, and the registrations that Claude Code would load."""
    found: list[Registration] = []
    faults, disabled_by = [], None
    for path in session_settings.paths(repo):
        try:
            settings = session_settings.load(path)
        except Refused as error:
            faults.append(Check("Claude settings", "warn", str(error), "Mend that file."))
            continue
        found += session_settings.registrations(settings)
        if "disableAllHooks" in settings:
            disabled_by = path if settings["disableAllHooks"] else None
    if not found:
        return [fault._replace(status="fail") for fault in faults], found
    if disabled_by:
        faults.append(Check("bridge", "fail", f"disableAllHooks is set in {disabled_by}", "Remove that line."))
    if missed := list(_missed(found)):
        detail = f"a missing entry, a matcher, `if` or `async` keeps it from {some(missed)}"
        faults.append(Check("bridge", "fail", detail, f"Run: {gates_command()} init"))
    return faults, found
