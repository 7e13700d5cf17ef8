"""Our entry in `.husky/pre-commit` and `.husky/pre-push`."""

import re

from gates.setup.entries.command import ARGUMENTS, as_url, gates_call
from gates.system.errors import Refused
from gates.trust.hook_configs import ENTRY_END, ENTRY_START, Pin, read_config

_NEW_SCRIPT = "#!/usr/bin/env sh\n"  # Before Husky 9, git runs the script itself.
_ENTRY = rf"(?ms)^{re.escape(ENTRY_START)}.*?^{re.escape(ENTRY_END)}\n"
_LAST_LINE_ENDS_IT = r"(?m)^(?:exit\b.*|exec [^<>\d].*)\n(?:\s*(?:#.*)?\n)*\Z"
# A script's status is that of its last command, which is now ours.
_KEEP_FAILURE = "[ $? = 0 ] || exit 1\n"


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
    last = re.search(_LAST_LINE_ENDS_IT, text)
    at = last.start() if last else len(text)
    uses_status = last is None or re.match(r'exit( "?\$\?"?)?\s', last[0])
    check = _KEEP_FAILURE if config.others and uses_status else ""
    call = gates_call(ARGUMENTS[path.rpartition("/")[2]], pin)
    return f"{text[:at]}{ENTRY_START}\n{check}{call}{ENTRY_END}\n{text[at:]}"


def without_gates(path: str, text: str | None) -> str | None:
    if text is None or ENTRY_START not in text:
        return text
    left = re.sub(_ENTRY, "", text)
    return None if left == _NEW_SCRIPT else left
