"""Finding the program that reads pre-commit's config: pre-commit or prek."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from typing import NamedTuple

from gates.hooks.scripts import PRE_COMMIT_PROGRAM, PREK, own_path, text_at
from gates.repo.git import Repo
from gates.system.errors import Undecided
from gates.system.invocation import in_hook_environment
from gates.system.launchers import lasting
from gates.trust.hook_configs import HookConfig
from gates.trust.hook_names import FRAMEWORK_CONFIGS, PRE_COMMIT, PRE_COMMIT_CONFIG

_PROGRAM = r"""(?m)^(INSTALL_PYTHON|PREK)=((?:'[^']*'|"[^"]*"|[^\s;])+)"""


class Framework(NamedTuple):
    name: str
    argv: Sequence[str]


def pre_commit_under(python: str) -> Framework:
    return Framework(PRE_COMMIT_PROGRAM, [python, "-m", "pre_commit"])


def installed_framework(repo: Repo, hook: str) -> Framework | None:
    """The one that this git hook starts, if it is still on the machine."""
    command = repo.config(f"hook.prek-managed-{hook}.command") or ""
    found = re.search(_PROGRAM, f"{command}\n{text_at(own_path(repo, hook))}")
    if found is None:
        return None
    program = shlex.split(found[2])[0]
    if not os.access(program, os.X_OK):
        return None
    if found[1] == "PREK":
        return Framework(PREK, [program])
    return pre_commit_under(program)


def other_config(repo: Repo, hook: str) -> str | None:
    """The file that the hook reads in place of the usual one: `install --config`."""
    found = re.search(r"""--config=["']?([^\s'")]+)""", text_at(own_path(repo, hook)))
    if found and os.path.basename(found[1]) not in FRAMEWORK_CONFIGS:
        return found[1]
    return None


def _needs_prek(config: HookConfig) -> bool:
    if config.path != PRE_COMMIT_CONFIG:
        return True
    return any(entry["repo"] == "builtin" for entry in config.settings["repos"])


def framework_for(repo: Repo, config: HookConfig) -> Framework:
    """The one in use, else the one that the user has. pre-commit comes with gates."""
    installed = installed_framework(repo, PRE_COMMIT)
    if installed and (installed.name == PREK or not _needs_prek(config)):
        return installed
    prek = shutil.which("prek")
    if _needs_prek(config):
        if not prek:
            raise Undecided(
                f"Only prek can run the hooks in {config.path}. "
                "Install prek, then try again."
            )
        return Framework(PREK, [prek])
    environment = os.path.basename(sys.prefix)
    installed_by_prek = in_hook_environment() and environment.startswith("python-")
    if prek and (installed_by_prek or not shutil.which("pre-commit")):
        return Framework(PREK, [prek])
    return pre_commit_under(lasting("python"))
