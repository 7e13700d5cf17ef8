"""Finds the calls in a piece of Python, JavaScript, Ruby or Perl that run a command or change a file."""

import re

from gates.guard.case import Case
from gates.shell.tree import Call
from gates.shell.walk import Shell

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_HOME = r"(?:\w+\.)*+(?:home|homedir)\(\)"
# Comments and strings are matched only to be stepped over. An unclosed one runs to the end, which keeps this linear.
_TOKEN = re.compile(
    rf"""\#.*|//.*|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)|`[^`]*+`?|{_STRING}|["'].*
    |(?P<name>\w++)(?:\ *+\(\s*+(?:(?:\w+\.)*+(?:expanduser|Path)\()?|\ ++)
     (?P<args>\[?(?:[\s,\[]*+(?:{_STRING}|{_HOME}))++)(?=(?P<after>\ *+[+%/]|\)++\.\w++\(?(?:["'][wa])?)?)
    |\w++""",
    re.VERBOSE,
)
_RUNNERS = "system popen run call check_call check_output Popen getoutput exec execSync execFileSync spawn spawnSync"
# Names so common that they count only on these modules, or for a runner, with a list of words.
_OWNERS = {
    "run": ("subprocess.", "sp."),
    "call": ("subprocess.", "sp."),
    "remove": ("os.",),
    "move": ("shutil.",),
}
_NODE = (
    "child_process.",
    "cp.",
    "shell.",
    ").",
)  # Any other `.exec` belongs to a pattern or a database.
_DELETERS = "rmtree remove unlink rm rmSync unlinkSync rmdirSync rm_rf rm_r remove_tree"
_WRITERS = "chmod chmodSync write_text write_bytes writeFile writeFileSync appendFileSync file_put_contents"


def _as_command(before: str, name: str, args: list[str], after: str) -> list[str]:
    """The shell command that would do the same."""
    if (
        name in _OWNERS
        and not before.endswith(_OWNERS[name])
        and not (name in ("run", "call") and args[1:])
    ):
        return []
    if name == "exec" and before.endswith(".") and not before.endswith(_NODE):
        return []
    method = after.partition(".")[2].rstrip("(")
    if name in _RUNNERS.split():
        return args if len(args) > 1 else ["sh", "-c", *args]
    if name in _DELETERS.split() or (name == "Path" and method == "unlink"):
        return ["rm", "--", args[0]]
    if name in ("rename", "renameSync", "move") and len(args) == 2:
        return ["mv", "--", *args]
    opens_to_write = name == "open" and "".join(args[1:2])[:1] in ("w", "a", "x")
    if (
        opens_to_write
        or name in _WRITERS.split()
        or method in (*_WRITERS.split(), "open('w", 'open("w')
    ):
        return ["touch", "--", args[0]]
    return (
        ["cat", "--", args[0]]
        if name in ("open", "readFileSync") or method.startswith("read_")
        else []
    )


def follow(code: str, call: Call, shell: Shell, case: Case) -> None:
    if re.match(
        r"\s*(fork while fork|import os\s*[;\n]\s*while (True|1):\s*os\.fork\(\))", code
    ):
        case.refuse("fork-bomb", "this code")
    if re.match(
        r"\s*(?:import \w+\s*[;\n]\s*)*+from gates\.review(?:\.| import )(?:keys|recording)\b",
        code,
    ):
        case.refuse("sign", "This code")
    for token in _TOKEN.finditer(code):
        if token["name"] and not (token["after"] or "").strip().startswith(
            ("+", "%", "/")
        ):
            args = [
                found[1:-1] if found[0] in "'\"" else "~"
                for found in re.findall(f"{_STRING}|{_HOME}", token["args"])
            ]
            args = [
                shell.home() + word[1:] if word.partition("/")[0] == "~" else word
                for word in args
            ]
            before = code[max(0, token.start() - 20) : token.start()]
            if words := _as_command(before, token["name"], args, token["after"] or ""):
                shell.fork().start(call.running(words))
