"""Where gates is running: in whose shell, with which keys, and under what name a printed command will work."""

import os
import sys

from gates.system.text import quote


def keys_folder() -> str:
    return os.path.join(
        os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"),
        "gates",
        "keys",
    )


def script(name: str = "gates") -> str:
    """The absolute path of one of our installed scripts."""
    if os.path.basename(sys.argv[0]).startswith("gates"):
        folder = os.path.dirname(os.path.realpath(sys.argv[0]))
    else:
        folder = os.path.dirname(sys.executable)
    return os.path.join(folder, name + (".exe" if os.name == "nt" else "")).replace(
        os.sep, "/"
    )


def in_hook_environment() -> bool:
    """Whether pre-commit or prek installed this copy: then it is on PATH only inside hooks, and `gc` may delete it."""
    parent, name = os.path.split(sys.prefix)
    return name.startswith("py_env-") or (
        name.startswith("python-") and os.path.basename(parent) == "hooks"
    )


def gates_command() -> str:
    import shutil

    hidden = (
        os.path.realpath(os.path.dirname(script())) if in_hook_environment() else None
    )
    path = os.pathsep.join(
        folder for folder in os.get_exec_path() if os.path.realpath(folder) != hidden
    )
    return "gates" if shutil.which("gates", path=path) else quote(script())
