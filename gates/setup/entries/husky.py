"""Our entry in `.husky/pre-commit` and `.husky/pre-push`."""

import re

from gates.hooks.scripts import READS_HUSKY_HELPER, RUNS_THE_REST
from gates.setup.entries.command import ARGUMENTS, as_url, gates_call
from gates.system.errors import Refused
from gates.trust.hook_configs import ENTRY_END, ENTRY_START, Pin, read_config

_NEW_SCRIPT = "#!/usr/bin/env sh\n"  # Before Husky 9, git runs the script itself.
_ENTRY = rf"(?ms)^{re.escape(ENTRY_START)}.*?^{re.escape(ENTRY_END)}\n"


def _entry(call: str) -> str:
    """It stands first and runs last, so no `exit`, `exec` or `cd` can pass over it.

    `||` after the subshell would switch off `sh -e` inside it.
    """
    lines = [RUNS_THE_REST, "[ $? = 0 ] || exit 1", *call.splitlines(), "exit 0"]
    return (
        f"{ENTRY_START}\n"
        "# This runs the rest of the script first, and then the gates.\n"
        'if [ "${gates_shell-}" != $$ ]; then\n'
        + "".join(f"  {line}\n" for line in lines)
        + f"fi\n{ENTRY_END}\n"
    )


def with_gates(path: str, text: str | None, pin: Pin | None) -> str:
    config = read_config(path, text)
    is_ours_to_change = text and ENTRY_START in text
    if text and config.ours:
        if not is_ours_to_change or config.pin == (pin and as_url(pin)):
            return text
        text = re.sub(_ENTRY, "", text)
    if text is None:
        text = _NEW_SCRIPT
    if re.match(r"#!.*\b(node|python|ruby|perl)", text):
        raise Refused(
            f"{path} is not a shell script, so gates cannot add its entry. "
            "Move that program to another file and call it from there."
        )
    opening = re.search(READS_HUSKY_HELPER, text) or re.match(r"#!.*\n", text)
    at = opening.end() if opening else 0
    call = gates_call(ARGUMENTS[path.rpartition("/")[2]], pin)
    return text[:at] + _entry(call) + text[at:]


def without_gates(path: str, text: str | None) -> str | None:
    if text is None or ENTRY_START not in text:
        return text
    left = re.sub(_ENTRY, "", text)
    return None if left == _NEW_SCRIPT else left
