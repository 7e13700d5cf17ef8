"""Where gates is installed and keeps its keys, and how a printed command names it."""

import os
import sys

from gates.system.text import quote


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


def gates_command() -> str:
    """`gates` where the user's shell will find that, or else the full path."""
    folders = os.get_exec_path()
    if in_hook_environment():
        hidden = os.path.realpath(os.path.dirname(script()))
        folders = [folder for folder in folders if os.path.realpath(folder) != hidden]
    name = os.path.basename(script())
    for folder in folders:  # as shutil.which does, which is slow to import
        path = os.path.join(folder, name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return "gates"
    return quote(script())
