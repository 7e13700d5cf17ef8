"""The ways to switch pre-commit, prek, lefthook and Husky off, or to displace them."""

import os

from gates.guard.command_rules import PACKAGE_MANAGERS
from gates.guard.inspection import Inspection
from gates.guard.places import text_of
from gates.repo.argv import parse
from gates.repo.discovery import find_project
from gates.shell.calls import UNKNOWN, Call
from gates.shell.walk import Shell
from gates.trust.hook_names import (
    FRAMEWORK_CONFIGS,
    HOOK_IDS,
    HUSKY_FOLDER,
    LEFTHOOK_CONFIGS,
    LEFTHOOK_JOBS,
    PRE_COMMIT,
)

_MANAGERS = ("pre-commit", "pre_commit", "prek", "husky", "lefthook")
_UNINSTALLING = {"uninstall", "remove", "rm", "un"}
_OFF_SWITCHES = {
    "PRE_COMMIT_ALLOW_NO_CONFIG": ("1", "true"),
    "PREK_ALLOW_NO_CONFIG": ("1", "true"),
    "HUSKY": ("0",),
    "HUSKY_SKIP_HOOKS": ("1", "true"),
    "LEFTHOOK": ("0", "false"),
    "OVERCOMMIT_DISABLE": ("1",),
    "SKIP_SIMPLE_GIT_HOOKS": ("1",),
}
_SKIP_LISTS = ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE")
_OUR_NAMES = (*HOOK_IDS, *LEFTHOOK_JOBS.values())
_WHOLE_PROJECT = (".", "./")  # as prek selects it
# A script or config with one of these in it may lead to the gates.
_LEADS_ON = ("gates", f"hooks/{PRE_COMMIT}", "pre-commit run", "prek run", "hook-impl")


def _skips_a_gate(names: str) -> bool:
    for name in map(str.strip, names.split(",")):
        if name.rpartition(":")[2] in _OUR_NAMES or name in _WHOLE_PROJECT:
            return True
    return names == UNKNOWN


def skipping_variables(env: dict[str, str]) -> list[str]:
    """Those in `env` under which git's hooks would not reach the gates."""
    names = [name for name in _SKIP_LISTS if _skips_a_gate(env.get(name, ""))]
    names += [name for name, off in _OFF_SWITCHES.items() if env.get(name) in off]
    if env.get("LEFTHOOK_CONFIG"):
        names.append("LEFTHOOK_CONFIG")
    program = env.get("LEFTHOOK_BIN")
    if program and "lefthook" not in program.rpartition("/")[2]:
        names.append("LEFTHOOK_BIN")
    return [f"{name}={env[name]}" for name in names]


def _gated_project(cwd: str) -> str | None:
    found = None if UNKNOWN in cwd else find_project(cwd)
    return found[0] if found and os.path.isdir(f"{found[0]}/.gates") else None


def _leads_on(paths: list[str]) -> bool:
    text = "".join(text_of(path) or "" for path in paths)
    return any(word in text for word in _LEADS_ON)


def _takes_the_hooks(name: str, call: Call) -> bool:
    """Whether this install would leave git's hooks leading elsewhere."""
    operands = call.operands
    if name not in ("husky", "lefthook"):
        config = dict(parse("config/c= hook-type/t=", call.args).options).get("config")
        is_other = config is not None and not config.endswith(FRAMEWORK_CONFIGS)
        return "install" in operands and is_other
    top = _gated_project(call.cwd)
    if top is None or call.has("--version", "-v", "add", "set"):
        return False
    if name == "lefthook":
        configs = [f"{top}/{config}" for config in LEFTHOOK_CONFIGS]
        is_other = "LEFTHOOK_CONFIG" in call.env or not _leads_on(configs)
        return "install" in operands and is_other
    if call.env.get("HUSKY") == "0" and operands != ["init"]:
        return False
    folders = [word for word in operands if word != "install"] or [HUSKY_FOLDER]
    # `husky init` overwrites the script.
    return folders == ["init"] or not _leads_on([f"{top}/{folders[0]}/{PRE_COMMIT}"])


def _check_package_manager(call: Call, shell: Shell, inspection: Inspection) -> None:
    """As in `npm uninstall lefthook` and `pnpm husky init`."""
    at = next((at for at, word in enumerate(call.args) if word in _MANAGERS), None)
    if at is None:
        return
    before = call.args[:at]
    if before in ([], ["run"], ["tool"], ["x"]):
        check(call.running(call.args[at:]), shell, inspection)
    elif _UNINSTALLING.intersection(before) and _gated_project(call.cwd):
        inspection.report("uninstall", f"uninstalling {call.args[at]}")


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    name = call.program.partition("@")[0]
    if call.only_shows_help:
        return
    if name in PACKAGE_MANAGERS:
        _check_package_manager(call, shell, inspection)
    elif name not in _MANAGERS:  # Only named like one, as `pre-commit.sh` is.
        return
    elif call.has("uninstall") and not call.has("run"):
        inspection.report("uninstall", f"{name} uninstall")
    elif _takes_the_hooks(name, call):
        inspection.report("hook-config", f"what {name} installs as git's hooks")
