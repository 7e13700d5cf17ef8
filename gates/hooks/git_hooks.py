"""Whether git's hooks lead to the gates in this work tree, as far as reading tells."""

import os
import re
from zlib import crc32

from gates.hooks import managers
from gates.hooks.scripts import WORKTREE_HOOKS, own_path, text_at
from gates.repo.git import Repo
from gates.repo.hooks import config_hook_commands, hooks_folder
from gates.system import events
from gates.system.files import write_atomically
from gates.trust.hook_configs import gates_run_by

STARTS_FRAMEWORK = r"""\bhook-impl\b|(pre[-_]commit|prek)(\.exe)?["']?\s+run\b"""
_STARTS_LEFTHOOK = r"""lefthook(\.exe)?["']?\s+run\b"""


def fired_script(repo: Repo, hook: str) -> str | None:
    """The script that git runs, or that our stand-in for it hands over to."""
    path = os.path.join(hooks_folder(repo), hook)
    if not os.access(path, os.X_OK):
        return None
    if WORKTREE_HOOKS in path:
        folder = managers.chosen_hooks_path(repo) or own_path(repo, "")
        wanted = os.path.join(repo.top, folder, hook)
        if os.access(wanted, os.X_OK):
            return wanted
    return path


def _code(script: str) -> str:
    return re.sub(r"(?m)^\s*#.*", "", script)


def _framework_has_gates(repo: Repo) -> bool:
    """Where it is the project's manager, its config is checked by itself."""
    if managers.manager_of(repo).name == managers.FRAMEWORK:
        return True
    return bool(managers.lenient_config(repo, managers.framework_config(repo)).ours)


def _lefthook_commands(repo: Repo, hook: str) -> str:
    path = managers.lefthook_config(repo)
    if path is None:
        return ""
    jobs = managers.lenient_config(repo, path).hooks
    return "\n".join(str(job.settings.get("run")) for job in jobs if hook in job.stages)


def _starts_gates(repo: Repo, hook: str, script: str) -> bool:
    code = _code(script)
    if re.search(_STARTS_LEFTHOOK, code):
        code += "\n" + _lefthook_commands(repo, hook)
    if gates_run_by(code):
        return True
    return bool(re.search(STARTS_FRAMEWORK, code)) and _framework_has_gates(repo)


def _hands_over(repo: Repo, hook: str, script: str) -> bool:
    """Whether it calls the clone's own hook, which is elsewhere for a linked tree."""
    places = [r"--git-common-dir\)"]
    if repo.git_dir == repo.common_dir:
        places += [r"\.git", r"git-dir\)"]
    call = rf'({"|".join(places)})"?/hooks/"?({hook}|\$)'
    return bool(re.search(call, _code(script)))


def _scripts_reached(repo: Repo, hook: str) -> str:
    path = fired_script(repo, hook)
    if path is None:
        return ""
    folder = os.path.dirname(path)
    if os.path.basename(folder) == "_":  # Husky's stub runs the script one folder up.
        path = os.path.join(os.path.dirname(folder), hook)
    script = text_at(path)
    if _hands_over(repo, hook, script) and os.access(own_path(repo, hook), os.X_OK):
        script += "\n" + text_at(own_path(repo, hook))
    return script


def _proof(repo: Repo, hook: str) -> tuple[str, str]:
    """A file's path, and what it holds while these scripts stay as they are."""
    paths = (fired_script(repo, hook) or "", own_path(repo, hook))
    state = [(path, os.access(path, os.X_OK), text_at(path)) for path in paths]
    digest = crc32(ascii(state).encode())
    return events.state_path(repo.git_dir, f"{hook}-fired"), f"{digest:08x}"


def remember_that_it_fired(repo: Repo, hook: str) -> None:
    """For a script that reading cannot follow, once a sample was blocked by it."""
    path, digest = _proof(repo, hook)
    write_atomically(path, digest.encode())


def config_hooks_to_gates(repo: Repo, hook: str) -> list[str]:
    commands = config_hook_commands(repo, hook)
    return [command for command in commands if _starts_gates(repo, hook, command)]


def is_installed(repo: Repo, hook: str = "pre-commit") -> bool:
    if _starts_gates(repo, hook, _scripts_reached(repo, hook)):
        return True
    if config_hooks_to_gates(repo, hook):
        return True
    path, digest = _proof(repo, hook)
    return text_at(path) == digest
