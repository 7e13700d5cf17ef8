"""Which hook manager a project uses, and what its files say about the gates."""

import os
import re
from typing import NamedTuple

from gates.hooks.scripts import (
    HUSKY,
    HUSKY_HELPER,
    LEFTHOOK,
    LEGACY,
    PRE_COMMIT_PROGRAM,
    PREK,
    WORKTREE_HOOKS,
    own_path,
    text_at,
    writer_of,
)
from gates.repo.git import Repo
from gates.repo.hooks import hooks_path_values
from gates.system.errors import UsageError
from gates.system.files import read_text
from gates.trust.hook_configs import HookConfig, is_given_file, read_config
from gates.trust.hook_names import (
    FRAMEWORK_CONFIGS,
    GATES_AT_COMMIT,
    GIT_HOOKS,
    HUSKY_FOLDER,
    LEFTHOOK_CONFIGS,
    PII_GATE,
    PRE_COMMIT,
    PRE_COMMIT_CONFIG,
    PUSH_GATE,
    REVIEW_GATE,
)
from gates.trust.policy import POLICY_PATH

FRAMEWORK = "pre-commit or prek"
_HUSKY_CALL = (
    r'"(?:prepare|postinstall)"\s*:\s*"(?:[^"]*[\s;&|(])?husky(?![\w-])'
    r"(?: install)?(?: +([\w.][\w./-]*))?"
)


class Manager(NamedTuple):
    name: str  # FRAMEWORK, LEFTHOOK or HUSKY
    place: str  # from the top: its config, or Husky's folder

    def path_for(self, hook: str) -> str:
        """The file that says what runs in this git hook."""
        return f"{self.place}/{hook}" if self.name == HUSKY else self.place

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(map(self.path_for, GIT_HOOKS)))


def _exists(repo: Repo, path: str) -> bool:
    return os.path.exists(os.path.join(repo.top, path))


def saved_config(repo: Repo, path: str) -> HookConfig:
    """As in the work tree, which is where managers look. Raises UsageError."""
    text = read_text(os.path.join(repo.top, path)) if _exists(repo, path) else None
    return read_config(path, text)


def lenient_config(repo: Repo, path: str) -> HookConfig:
    """A file that cannot be read holds no hook."""
    try:
        return saved_config(repo, path)
    except UsageError:
        return read_config(path, None)


def chosen_hooks_path(repo: Repo) -> str | None:
    """core.hooksPath, apart from what init set for linked work trees."""
    values = [path for path in hooks_path_values(repo) if WORKTREE_HOOKS not in path]
    return values[-1] if values else None


def _prek_is_at_hand(repo: Repo) -> bool:
    import shutil

    writer = writer_of(own_path(repo, PRE_COMMIT))
    if writer in (PRE_COMMIT_PROGRAM, PREK):
        return writer == PREK
    return bool(shutil.which("prek"))


def framework_config(repo: Repo) -> str:
    """prek reads the first of its configs that exists; pre-commit knows only one."""
    found = [path for path in FRAMEWORK_CONFIGS if _exists(repo, path)]
    if len(found) > 1 and PRE_COMMIT_CONFIG in found and not _prek_is_at_hand(repo):
        return PRE_COMMIT_CONFIG
    return found[0] if found else PRE_COMMIT_CONFIG


def lefthook_config(repo: Repo) -> str | None:
    return next((path for path in LEFTHOOK_CONFIGS if _exists(repo, path)), None)


def installed_husky(repo: Repo) -> str | None:
    """Husky 9 sends git to FOLDER/_, and earlier versions to FOLDER."""
    hooks_path = chosen_hooks_path(repo)
    if not hooks_path:
        return None
    folder = os.path.relpath(os.path.join(repo.top, hooks_path), repo.top)
    if folder.startswith(os.pardir):
        return None
    if os.path.basename(folder) == "_":
        return os.path.dirname(folder) or None
    if folder.endswith(HUSKY_FOLDER) or _exists(repo, f"{folder}/{HUSKY_HELPER}"):
        return folder
    return None


def _husky_of_next_npm_install(repo: Repo) -> str | None:
    """A package in a subfolder says `cd .. && husky FOLDER/.husky`."""
    subfolders = [name for name in sorted(os.listdir(repo.top)) if name != ".git"]
    for folder in ("", *subfolders):
        package = text_at(os.path.join(repo.top, folder, "package.json"))
        found = re.search(_HUSKY_CALL, package) if "husky" in package else None
        if found is None or ".." in (found[1] or ""):
            continue
        if not folder or "cd .." in found[0]:
            return os.path.normpath(found[1] or HUSKY_FOLDER)
    return None


def _has_husky_scripts(repo: Repo) -> bool:
    folder = os.path.join(repo.top, HUSKY_FOLDER)
    return os.path.isdir(folder) and bool(set(os.listdir(folder)) - {"_", ".gitignore"})


def _framework_runs_others_hooks(repo: Repo) -> bool:
    """Then another manager's file is a leftover, unless its script still runs."""
    if writer_of(own_path(repo, PRE_COMMIT)) not in (PRE_COMMIT_PROGRAM, PREK):
        return False
    if writer_of(own_path(repo, PRE_COMMIT + LEGACY)) == LEFTHOOK:
        return False
    return bool(lenient_config(repo, framework_config(repo)).others)


def manager_of(repo: Repo) -> Manager:
    """The manager that has git's hooks, or will take them at its next install."""
    husky = installed_husky(repo) or _husky_of_next_npm_install(repo)
    if husky:
        return Manager(HUSKY, husky)
    lefthook = lefthook_config(repo)
    if lefthook and not _framework_runs_others_hooks(repo):
        return Manager(LEFTHOOK, lefthook)
    if _has_husky_scripts(repo) and not _framework_runs_others_hooks(repo):
        return Manager(HUSKY, HUSKY_FOLDER)
    return Manager(FRAMEWORK, framework_config(repo))


def configs_with_gates(repo: Repo) -> list[HookConfig]:
    """The manager's; failing that pre-commit's, which another manager may start."""
    for paths in (manager_of(repo).paths, [framework_config(repo)]):
        configs = [lenient_config(repo, path) for path in paths]
        if any(config.ours for config in configs):
            return configs
    return []


def gates_in_use(repo: Repo) -> tuple[str, ...]:
    """The gates that git's hooks would run.

    Where no config names one, a policy stands for all. It also stands for the review
    gate, unless a config puts that at another stage.
    """
    every = (*GATES_AT_COMMIT, PUSH_GATE)
    configs = configs_with_gates(repo)
    named: set[str] = set()
    for config in configs:
        named.update(gate for hook in config.ours for gate in hook.gates)
    used = {gate for gate in named if any(c.hook_for(gate) for c in configs)}
    if repo.read(f"HEAD:{POLICY_PATH}") or repo.read(f":{POLICY_PATH}"):
        if not named:
            return every
        used |= {REVIEW_GATE} - named
    return tuple(gate for gate in every if gate in used)


def is_scanned_for_pii(configs: list[HookConfig], path: str) -> bool:
    """The PII gate follows the `files` and `exclude` of pre-commit's config."""
    for config in configs:
        hook = config.hook_for(PII_GATE)
        if hook:
            return is_given_file(config, hook, path)
    return True
