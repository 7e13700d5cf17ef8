"""The builtins that change the shell's own state, or run text."""

from gates.shell.grammar import parse
from gates.shell.tree import Call, Group, Stream, absolute
from gates.shell.unknown import UNKNOWN
from gates.shell.walk import DECLARERS, Shell


def _change_folder(name: str, operands: list[str], shell: Shell) -> None:
    target = operands[0] if operands else shell.home()
    if name == "popd":
        target, shell.folders = (*shell.folders, UNKNOWN)[0], shell.folders[1:]
    elif name == "pushd":
        shell.folders = (shell.cwd, *shell.folders)
    target = shell.value("OLDPWD") if target == "-" else target
    shell.variables["OLDPWD"], shell.cwd = [shell.cwd], absolute(target, shell.cwd)
    shell.budget.spend(10 * len(shell.cwd))


def _declare(name: str, flags: str, operands: list[str], shell: Shell) -> None:
    for operand in operands:
        variable, equals, value = operand.partition("=")
        if equals:
            shell.assign(variable, [value])
        if name == "export" and "n" in flags:
            shell.exported.discard(variable)
        elif name == "export" or "x" in flags:
            shell.exported.add(variable)


def _set(args: list[str], flags: str, shell: Shell) -> None:
    if "a" in flags or "allexport" in args:
        shell.exported.add("*")
    if "+a" in args:
        shell.exported.discard("*")
    if "--" in args or (args and args[0][:1] not in "-+"):
        shell.variables["@"] = args[args.index("--") + 1 :] if "--" in args else args


def _read(call: Call, operands: list[str], shell: Shell) -> None:
    """A `while read` loop is judged by its first line."""
    names = [name for name in operands if name.isidentifier()] or ["REPLY"]
    values = shell.read(call.stdin).partition("\n")[0].split(None, len(names) - 1)
    for name, value in zip(names, values + [UNKNOWN] * len(names), strict=False):
        shell.assign(name, [value])


def run_builtin(call: Call, shell: Shell) -> Stream:
    name = call.words[0]
    flags = "".join(word[1:] for word in call.args if word.startswith("-"))
    operands = [word for word in call.args if word == "-" or not word.startswith("-")]
    if name == "eval":
        return shell.inside(call, parse(" ".join(call.args), shell.budget), None)
    if name in ("source", ".") and operands:
        text = shell.read(
            call.stdin
            if operands[0] == "/dev/stdin"
            else shell.file(operands[0], call.cwd)
        )
        return shell.inside(call, parse(text, shell.budget), call.args[1:] or None)
    if name in ("cd", "pushd", "popd"):
        _change_folder(name, operands, shell)
    elif name in DECLARERS:
        _declare(name, flags, operands, shell)
    elif name == "unset" and "f" not in flags:
        shell.variables |= {variable: [] for variable in operands}
        shell.exported.update(operands)
    elif name == "set":
        _set(call.args, flags, shell)
    elif name == "shift" and "@" in shell.variables:
        shell.variables["@"] = (
            shell.variables["@"][1:] if operands in ([], ["1"]) else [UNKNOWN]
        )
    elif name == "read":
        _read(call, operands, shell)
    elif name == "printf" and operands:
        shell.assign(
            operands[0], [shell.read([call.running(["printf", *call.args[2:]])])]
        )
    elif name == "trap" and len(operands) > 1:
        shell.fork().script(operands[0])
    elif name == "alias":
        for alias, _, text in (
            operand.partition("=") for operand in operands if "=" in operand
        ):
            shell.functions[alias] = Group(parse(f'{text} "$@"', shell.budget))
    return []
