"""Where gates is installed and keeps its keys, and how a printed command names it."""

import os
import sys

from gates.system.text import quote

_MARK_OF_THE_PLUGIN = "../gates/cli.py"  # Its bin/ stands beside our source.


def keys_folder() -> str:
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(config, "gates", "keys")


def script(name: str = "gates") -> str:
    """The absolute path of one of our installed scripts."""
    if os.path.basename(sys.argv[0]).startswith("gates"):
        folder = os.path.dirname(os.path.realpath(sys.argv[0]))
    else:
        folder = os.path.dirname(sys.executable)
    if os.name == "nt":
        name += ".exe"
    return os.path.join(folder, name).replace(os.sep, "/")


def in_hook_environment() -> bool:
    """Whether pre-commit or prek installed this copy.

    If so, it is on PATH only inside hooks, and their `gc` may delete it.
    """
    parent, name = os.path.split(sys.prefix)
    by_pre_commit = name.startswith("py_env-")
    by_prek = name.startswith("python-") and os.path.basename(parent) == "hooks"
    return by_pre_commit or by_prek


def _is_on_a_persons_path(folder: str) -> bool:
    """A hook manager or our plugin adds its folder for its own processes alone."""
    folder = os.path.realpath(folder)
    if in_hook_environment() and folder == os.path.realpath(os.path.dirname(script())):
        return False
    return not os.path.exists(os.path.join(folder, _MARK_OF_THE_PLUGIN))


def gates_command() -> str:
    """`gates` where the user's shell will find that, or else the full path."""
    name = os.path.basename(script())
    for folder in os.get_exec_path():  # as shutil.which does, which is slow to import
        path = os.path.join(folder, name)
        is_program = os.path.isfile(path) and os.access(path, os.X_OK)
        if is_program and _is_on_a_persons_path(folder):
            return "gates"
    return quote(script())


def path_for_a_ci_log(program: str) -> str:
    """A PATH with which that gates prints `gates`: the reader is on another machine."""
    return os.pathsep.join([*os.get_exec_path(), os.path.dirname(program)])
