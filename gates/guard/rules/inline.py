"""One-liners and heredocs for Python, Node and the like: only plain calls with literal arguments are followed."""

from gates.guard.case import Case
from gates.shell.tree import Call
from gates.shell.walk import Shell

# The patterns take a millisecond to compile, so code without any of these is not read.
_TELLING = (
    *(
        "git ",
        "'git'",
        '"git"',
        "rm ",
        "'rm'",
        '"rm"',
        "commit",
        "gates",
        ".git",
        ".reviews",
        ".claude",
        "/dev/",
    ),
    *(
        "rmtree",
        "rmSync",
        "rmdirSync",
        "rm(",
        "rm_r",
        "unlink",
        "os.remove",
        "remove_tree",
        "fork",
    ),
)
_LONGEST = 200_000  # Longer code is a program, not a one-liner.
_CODE_OPTIONS = ("-c", "-e", "-E", "-p", "-r", "--eval", "eval")


def check(call: Call, shell: Shell, case: Case) -> None:
    given = [
        code
        for option, code in zip(call.args, call.args[1:], strict=False)
        if option in _CODE_OPTIONS
    ]
    script = next((word for word in call.args if not word.startswith("-")), None)
    if not given:
        given = [
            shell.read(
                call.stdin
                if script is None or "-" in call.args
                else shell.file(script, call.cwd)
            )
        ]
    for code in given:
        if len(code) <= _LONGEST and any(word in code for word in _TELLING):
            from gates.guard.rules.code import follow

            follow(code, call, shell, case)
