"""The shell text by which lefthook, Husky and our own git hooks start the gates."""

import re
import urllib.parse

from gates.system.launchers import LAUNCHERS
from gates.trust.hook_configs import Pin
from gates.trust.hook_names import PRE_COMMIT, PRE_PUSH

ARGUMENTS = {PRE_COMMIT: "check --all-gates", PRE_PUSH: 'verify "$@"'}


def as_url(pin: Pin) -> Pin:
    """As pip takes it, with nothing in it that a shell would read."""
    url = re.sub(r"^([\w.-]+@[^:/]+):/?", r"ssh://\1/", pin.repo)
    if url.startswith("/"):
        url = f"file://{url}"
    return Pin(urllib.parse.quote(url, safe=":/@+%"), pin.rev)


def _how_to_install(pin: Pin | None) -> str:
    if pin is None:
        return "Install the Python package review-gates, then run: gates init"
    rev = urllib.parse.quote(pin.rev, safe="/+")
    return f"Run: pipx install git+{as_url(pin).repo}@{rev} && gates init"


def gates_call(arguments: str, pin: Pin | None) -> str:
    """Lines that end the script if the gate refuses, or gates is not installed."""
    folder = LAUNCHERS.replace("~", "$HOME")
    advice = f"This project needs gates. {_how_to_install(pin)}"
    return (
        f'export PATH="$PATH:{folder}"\n'
        f"command -v gates >/dev/null || {{ echo '{advice}' >&2; exit 1; }}\n"
        f"gates {arguments} || exit\n"
    )
