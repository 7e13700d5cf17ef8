"""Where OpenSSH is stricter about a signer line than our reader has to be.

A file that opened once must always open, so `signers` reads a line generously. But a
record must also verify with `ssh-keygen` alone, so only the lines that pass here count.
"""

import re

from gates.trust import sshsig

_ADDRESSES = r'[^\s"\0]*"[^"\0]*"[ \t\r]*|[^\s"\0]+[ \t\r]+'
_QUOTED = r'"(?:\\"|[^"\0])*+"'
_OPTION = rf"(?i:namespaces|valid-after|valid-before)={_QUOTED}"
_OPTIONS = rf",*{_OPTION}(?:,+{_OPTION})*"
# Most lines are just as `gates trust show` prints them.
_USUAL_OPTIONS = ('namespaces="gates-person"', 'namespaces="gates-agent"')
_TIME = r'"(?:[0-9]{8}|[0-9]{12}|[0-9]{14})(?i:Z|UTC)?"'
_EPOCH = "1970-01-01T00:00:00"


def _why_options_are_refused(options: str) -> str | None:
    if not re.fullmatch(_OPTIONS, options):
        return 'write each option as name="value", with only a comma between two.'
    names = set()
    for option in re.findall(_OPTION, options):
        name, _, value = option.lower().partition("=")
        if name in names:
            return f"it has {name} twice. Keep one."
        names.add(name)
        if name != "namespaces" and not re.fullmatch(_TIME, value):
            return f"write the time of {name} as YYYYMMDD[HHMM[SS]]Z."
    return None


def _why_times_are_refused(valid_after: str, valid_before: str) -> str | None:
    if valid_before <= _EPOCH or "" < valid_after <= _EPOCH:
        return "a time must be after the start of 1970."
    if valid_before <= valid_after:
        return "valid-before must be later than valid-after."
    return None


def _is_as_printed(line: str, key_words: str) -> bool:
    """Spares a hook from compiling the patterns."""
    address, _, rest = line.partition(" ")
    if '"' in address or not address or not address.isprintable():
        return False
    return any(rest == f"{options} {key_words}" for options in _USUAL_OPTIONS)


def why_refused(
    line: str, key: bytes, valid_after: str, valid_before: str
) -> str | None:
    """What to mend in `line`, from which `signers` read the other three."""
    kind, encoded = sshsig.key_type(key), sshsig.to_base64(key)
    if not sshsig.is_well_formed(key) or encoded not in line:
        return "the key is damaged or too short. Copy the line again, or make a key."
    if _is_as_printed(line, f"{kind} {encoded}"):
        return None
    fields = re.match(
        rf"[ \t\r]*+(?>{_ADDRESSES})(?:((?:{_QUOTED}|[^\s\"])++)[ \t]+)?"
        r"((?:ssh|ecdsa|sk)-\S+)[ \t]+([A-Za-z0-9+/=]+)(?:[ \t\r]|$)",
        line,
    )
    if fields is None or (fields[2], fields[3]) != (kind, encoded):
        return "put plain spaces between its parts, and quote the addresses as one."
    options = fields[1]
    if options is None:
        return None
    reason = _why_options_are_refused(options)
    return reason or _why_times_are_refused(valid_after, valid_before)
