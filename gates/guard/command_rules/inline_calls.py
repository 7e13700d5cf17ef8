"""Finds the calls in Python, JavaScript, Ruby or Perl that run or change something.

Only plain calls with literal arguments are followed.
"""

import re

from gates.guard.inspection import Inspection
from gates.shell.calls import Call
from gates.shell.walk import Shell

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_HOME = r"(?:\w+\.)*+(?:home|homedir)\(\)"
_TOKEN = re.compile(
    rf"""
    # Comments and strings are matched only to be stepped over. An unclosed one runs to
    # the end, which keeps this linear.
    \#.* | //.* | \"\"\"[\s\S]*?(?:\"\"\"|\Z) | '''[\s\S]*?(?:'''|\Z)
    | `[^`]*+`? | {_STRING} | ["'].*
    | (?P<name>\w++)
      (?:\ *+\(\s*+(?:(?:\w+\.)*+(?:expanduser|Path)\()? | \ ++)
      (?P<args>\[?(?:[\s,\[]*+(?:{_STRING}|{_HOME}))++)
      (?=(?P<after>\ *+[+%/] | \)++\.\w++\(?(?:["'][wa])?)?)
    | \w++
    """,
    re.VERBOSE,
)
_FORK_BOMB = r"\s*(fork while fork|import os\s*[;\n]\s*while (True|1):\s*os\.fork\(\))"
_SIGNING = (
    r"\s*(?:import \w+\s*[;\n]\s*)*+"
    r"from gates\.(?:review|trust)(?:\.| import )(?:keys|recording)\b"
)
_RUNNERS = (
    *("system", "popen", "run", "call", "check_call", "check_output", "Popen"),
    *("getoutput", "exec", "execSync", "execFileSync", "spawn", "spawnSync"),
)
_DELETERS = (
    *("rmtree", "remove", "unlink", "rm", "rmSync", "unlinkSync", "rmdirSync"),
    *("rm_rf", "rm_r", "remove_tree"),
)
_WRITERS = (
    *("chmod", "chmodSync", "write_text", "write_bytes", "writeFile"),
    *("writeFileSync", "appendFileSync", "file_put_contents"),
)
# Names so common that they count only on these modules.
_OWNERS = {
    "run": ("subprocess.", "sp."),
    "call": ("subprocess.", "sp."),
    "remove": ("os.",),
    "move": ("shutil.",),
}
# Any other `.exec` belongs to a pattern or a database.
_OWNERS_OF_EXEC = ("child_process.", "cp.", "shell.", ").")


def _means_something_else(before: str, name: str, args: list[str]) -> bool:
    if name in ("run", "call") and len(args) > 1:  # A list of words is a command.
        return False
    if name == "exec":
        return before.endswith(".") and not before.endswith(_OWNERS_OF_EXEC)
    return name in _OWNERS and not before.endswith(_OWNERS[name])


def _as_command(name: str, args: list[str], method: str) -> list[str]:
    """The shell command that would do the same. `method` is called on the result."""
    if name in _RUNNERS:
        return args if len(args) > 1 else ["sh", "-c", *args]
    if name in _DELETERS or (name, method) == ("Path", "unlink"):
        return ["rm", "--", args[0]]
    if name in ("rename", "renameSync", "move") and len(args) == 2:
        return ["mv", "--", *args]
    opens_to_write = name == "open" and "".join(args[1:2]).startswith(("w", "a", "x"))
    method_writes = method in (*_WRITERS, "open('w", 'open("w')
    if opens_to_write or method_writes or name in _WRITERS:
        return ["touch", "--", args[0]]
    if name in ("open", "readFileSync") or method.startswith("read_"):
        return ["cat", "--", args[0]]
    return []


def _value(literal: str, home: str) -> str:
    if not literal.startswith(("'", '"')):
        return home
    text = literal[1:-1]
    return home + text[1:] if text.partition("/")[0] == "~" else text


def follow_calls(code: str, call: Call, shell: Shell, inspection: Inspection) -> None:
    if re.match(_FORK_BOMB, code):
        inspection.report("fork-bomb", "this code")
    if re.match(_SIGNING, code):
        inspection.report("sign", "This code")
    for token in _TOKEN.finditer(code):
        name, after = token["name"], token["after"] or ""
        is_computed = after.strip().startswith(("+", "%", "/"))
        if not name or is_computed:
            continue
        literals = re.findall(f"{_STRING}|{_HOME}", token["args"])
        args = [_value(literal, shell.home()) for literal in literals]
        before = code[max(0, token.start() - 20) : token.start()]
        if _means_something_else(before, name, args):
            continue
        if words := _as_command(name, args, after.partition(".")[2].rstrip("(")):
            shell.fork().start(call.running(words))
