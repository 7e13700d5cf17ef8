"""The builtins that change the shell's own state."""

from gates.shell.calls import UNKNOWN, Call, absolute
from gates.shell.expand import DECLARERS, ShellState
from gates.shell.grammar import parse
from gates.shell.tree import Group


def _flags(call: Call) -> str:
    return "".join(word[1:] for word in call.args if word.startswith("-"))


def _change_folder(call: Call, shell: ShellState) -> None:
    operands = [word for word in call.args if word == "-" or not word.startswith("-")]
    target = operands[0] if operands else shell.home()
    if call.program == "popd":
        target = shell.folders[0] if shell.folders else UNKNOWN
        shell.folders = shell.folders[1:]
    elif call.program == "pushd":
        shell.folders = (shell.cwd, *shell.folders)
    if target == "-":
        target = shell.value("OLDPWD")
    shell.variables["OLDPWD"] = [shell.cwd]
    shell.cwd = absolute(target, shell.cwd)
    shell.budget.spend(10 * len(shell.cwd))


def _declare(call: Call, shell: ShellState) -> None:
    flags = _flags(call)
    for operand in call.operands:
        variable, equals, value = operand.partition("=")
        if equals:
            shell.assign(variable, [value])
        if call.program == "export" and "n" in flags:
            shell.exported.discard(variable)
        elif call.program == "export" or "x" in flags:
            shell.exported.add(variable)


def _unset(call: Call, shell: ShellState) -> None:
    if "f" in _flags(call):
        return
    for variable in call.operands:
        shell.variables[variable] = []
        shell.exported.add(variable)


def _set(call: Call, shell: ShellState) -> None:
    args = call.args
    if "a" in _flags(call) or "allexport" in args:
        shell.exports_all = True
    if "+a" in args:
        shell.exports_all = False
    if "--" in args:
        shell.variables["@"] = args[args.index("--") + 1 :]
    elif args and args[0][:1] not in "-+":
        shell.variables["@"] = args


def _shift(call: Call, shell: ShellState) -> None:
    if "@" in shell.variables:
        by_one = call.operands in ([], ["1"])
        shell.variables["@"] = shell.variables["@"][1:] if by_one else [UNKNOWN]


def _read(call: Call, shell: ShellState) -> None:
    names = [name for name in call.operands if name.isidentifier()] or ["REPLY"]
    line = shell.read(call.stdin).partition("\n")[0]
    values = iter(line.split(None, len(names) - 1))
    missing = line if line.startswith(UNKNOWN) else UNKNOWN  # It may be many words.
    for name in names:
        shell.assign(name, [next(values, missing)])


def _print_to_variable(call: Call, shell: ShellState) -> None:
    if call.operands:
        text = shell.read([call.running(["printf", *call.args[2:]])])
        shell.assign(call.operands[0], [text])


def _alias(call: Call, shell: ShellState) -> None:
    for operand in call.operands:
        name, equals, text = operand.partition("=")
        if equals:
            shell.functions[name] = Group(parse(f'{text} "$@"', shell.budget))


BUILTINS = {
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(DECLARERS, _declare),
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "read": _read,
    "printf": _print_to_variable,
    "alias": _alias,
}
