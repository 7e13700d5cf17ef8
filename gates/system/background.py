"""Whether the terminal's background is light or dark."""

import os
import re
import select
import sys
import termios
import tty

LIGHT, DARK = "light", "dark"

# Every terminal answers the second query, so one that ignores the first costs no wait.
_QUERIES = b"\x1b]11;?\x1b\\\x1b[c"
_LAST_ANSWER = rb"\x1b\[\?[\d;]*c"
_COLOUR = rb"rgba?:([\da-f]{2})[\da-f]*/([\da-f]{2})[\da-f]*/([\da-f]{2})"
_PATIENCE = 1.0  # seconds


def _ask_terminal() -> bytes:
    keyboard = sys.stdin.fileno()
    usual = termios.tcgetattr(keyboard)
    answer = b""
    try:
        tty.setcbreak(keyboard, termios.TCSANOW)
        os.write(sys.stdout.fileno(), _QUERIES)
        while not re.search(_LAST_ANSWER, answer):
            readable, _, _ = select.select([keyboard], [], [], _PATIENCE)
            more = os.read(keyboard, 1) if readable else b""
            if not more:
                break
            answer += more
    finally:
        termios.tcsetattr(keyboard, termios.TCSANOW, usual)
    return answer


def terminal_background() -> str | None:
    """LIGHT or DARK, as the terminal or else COLORFGBG tells. None if neither does."""
    try:
        colour = re.search(_COLOUR, _ask_terminal().lower())
    except (OSError, termios.error):
        colour = None
    if colour:
        red, green, blue = (int(part, 16) for part in colour.groups())
        return LIGHT if 0.299 * red + 0.587 * green + 0.114 * blue > 128 else DARK
    index = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    if not index.isdecimal():
        return None
    return LIGHT if index in ("7", "15") else DARK
