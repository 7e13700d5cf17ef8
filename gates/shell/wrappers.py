"""Programs that run another program: which one, with which words, where."""

import os

from gates.shell.calls import UNKNOWN, Call, absolute
from gates.shell.expand import ShellState

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")

_UV = (
    "with/w= with-editable= with-requirements= python/p= project= directory= package= "
    "extra= group= only-group= no-group= env-file= from= index= index-url= module/m"
)
_CONDA = "name/n= prefix/p= cwd="
_NPX = "package/p= call/c= workspace/w="
_WITHOUT_VALUES = (
    *("builtin", "command", "nohup", "setsid", "unbuffer", "busybox", "chronic"),
    *("noglob", "nocorrect", "chrt", "taskset", "fakeroot", "eatmydata", "pkexec"),
    *("xvfb-run", "direnv exec", "mise exec", "mise x", "devbox run", "bundle exec"),
    *("pipenv run", "pdm run", "hatch run", "rye run", "pixi run", "cross-env"),
    *("bunx", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"),
)
# Each wrapper's options that take a value, in the notation of `argv.GRAMMARS`.
WRAPPERS = {
    **dict.fromkeys(_WITHOUT_VALUES, ""),
    **dict.fromkeys(("uv run", "uv tool run", "uvx"), _UV),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    **dict.fromkeys(("npx", "npm exec"), _NPX),
    **dict.fromkeys(("su", "runuser"), "command/c= user/u= shell/s= group/g="),
    **dict.fromkeys(("timeout", "gtimeout"), "signal/s= kill-after/k="),
    "sops exec-env": "",
    "dotenv": "e/e= file/f=",
    "nix develop": "command/c",
    "nix-shell": "run= command=",
    "poetry run": "directory/C= project/P=",
    "pipx run": "spec= python=",
    "exec": "a/a=",
    "time": "format/f= output/o=",
    "nice": "adjustment/n=",
    "ionice": "class/c= classdata/n=",
    "stdbuf": "input/i= output/o= error/e=",
    "caffeinate": "t/t= w/w=",
    "strace": "e/e= output/o= p/p= s/s=",
    "sudo": "user/u= group/g= host/h= prompt/p= chdir/D= close-from/C= role/r= type/t= "
    "command-timeout/T=",
    "doas": "user/u=",
    "env": "unset/u= chdir/C= split-string/S= ignore-environment/i",
    "flock": "timeout/w= conflict-exit-code/E= command/c=",
    "script": "command/c=",
    "watch": "interval/n=",
    "xargs": "I/I= replace/i? max-args/n= max-procs/P= L/L= delimiter/d= arg-file/a= "
    "E/E= max-chars/s= J/J=",
    "parallel": "jobs/j= I/I= max-args/n=",
}
_OWN_OPERAND_FIRST = (
    *("timeout", "gtimeout", "chrt", "taskset"),
    *("flock", "direnv exec", "script", "sops exec-env"),
)
_OPTIONS_ANYWHERE = ("su", "runuser", "script", "nix-shell")
_TAKE_ASSIGNMENTS = ("env", "cross-env", "sudo", "time")
_MOST_INPUT_LINES = 100
# Is in a call's `env` after `env -i`. No variable can have this name.
EMPTIED = "="

Options = dict[str, str | None]


def _python_module(call: Call) -> list[Call] | None:
    for at, word in enumerate(call.args):
        rest = call.args[at + 1 :]
        if word == "-m":
            return [call.running(rest)]
        if word.startswith("-m"):
            return [call.running([word[2:], *rest])]
        if word in ("-", "-c") or not word.startswith("-"):
            break
    return None


def _with_input(call: Call, options: Options, shell: ShellState) -> list[Call]:
    """xargs and parallel add words from their input to `call`."""
    words = call.words
    if ":::" in words:
        at = words.index(":::")
        words, text = words[:at], "\n".join(words[at + 1 :])
    elif file := options.get("arg-file"):
        text = shell.read(shell.file(file, call.cwd))
    else:
        text = shell.read(call.stdin)
    if not words:
        return []
    mark = options.get("I") or options.get("J") or options.get("replace") or "{}"
    marks = sum(word.count(mark) for word in words)
    if not marks:
        return [Call(words + text.split(), call.env, call.cwd, [UNKNOWN])]
    lines = text.splitlines()[:_MOST_INPUT_LINES]
    shell.budget.spend(marks * sum(map(len, lines)))
    filled = [[word.replace(mark, line) for word in words] for line in lines]
    return [Call(each, call.env, call.cwd, [UNKNOWN]) for each in filled]


def _without_variables(call: Call, options: list[tuple[str, str | None]]) -> Call:
    """What `env -i`, `env -` and `env -u NAME` leave of `call`."""
    words, env = call.words, {**call.env}
    if words[:1] == ["-"] or "ignore-environment" in dict(options):
        env = dict.fromkeys((*os.environ, EMPTIED), "")
    if words[:1] == ["-"]:
        words = words[1:]
    env |= {value or "": "" for option, value in options if option == "unset"}
    return Call(words, env, call.cwd, call.stdin)


def _with_assignments(call: Call) -> Call:
    env = {**call.env}
    count = 0
    while count < len(call.words) and "=" in call.words[count]:
        variable, _, value = call.words[count].partition("=")
        env[variable] = value
        count += 1
    return Call(call.words[count:], env, call.cwd, call.stdin)


def _command(name: str, words: list[str], options: Options) -> list[str]:
    """What the wrapper `name` runs, which may be a shell with a script."""
    if name == "command" and ("v" in options or "V" in options):
        return ["which", *words]
    if name == "flock" and words[:1] == ["-c"]:
        return ["sh", *words]
    if name == "sudo" and len(words) == 1 and ("s" in options or "i" in options):
        return ["sh", "-c", *words]
    if name in ("watch", "sops exec-env") and words:
        return ["sh", "-c", " ".join(words)]
    if split := options.get("split-string"):
        return ["sh", "-c", f'env {split} "$@"', "sh", *words]
    if script := options.get("command") or options.get("call") or options.get("run"):
        return ["sh", "-c", script]
    if name.startswith("mise") and "--" in words:
        return words[words.index("--") + 1 :]
    return words


def _peel(name: str, call: Call, args: list[str], shell: ShellState) -> list[Call]:
    from gates.repo.argv import parse

    parsed = parse(WRAPPERS[name], args, leading=name not in _OPTIONS_ANYWHERE)
    options = dict(parsed.options)
    words = parsed.operands[1:] if name in _OWN_OPERAND_FIRST else parsed.operands
    folder = options.get("chdir") or options.get("directory") or options.get("cwd")
    inner = Call(words, call.env, absolute(folder or ".", call.cwd), call.stdin)
    if name == "env":
        inner = _without_variables(inner, parsed.options)
    if name in _TAKE_ASSIGNMENTS:
        inner = _with_assignments(inner)
    if name in ("xargs", "parallel"):
        return _with_input(inner, options, shell)
    return [inner.running(_command(name, inner.words, options))]


def unwrap(call: Call, shell: ShellState) -> list[Call] | None:
    """What `call` runs, or None if it is no wrapper that we know."""
    program, args = call.program, call.args
    for length in (2, 1, 0):
        name = " ".join([program, *args[:length]])
        if name in WRAPPERS:
            return _peel(name, call, args[length:], shell)
    if program in ("uv", "poetry") and "run" in args[1:6] and args[0].startswith("-"):
        at = args.index("run")  # Their own options may stand on either side of it.
        return _peel(f"{program} run", call, args[:at] + args[at + 1 :], shell)
    if program.startswith("git-") and "git-core/" in call.words[0]:
        return [call.running(["git", program.removeprefix("git-"), *args])]
    return _python_module(call) if program.startswith("python") else None


def _shell_options(args: list[str]) -> tuple[str, list[str]]:
    """The letters of a shell's short options, and the words after its options."""
    letters = ""
    at = 0
    while at < len(args) and args[at].startswith(("-", "+")):
        option = args[at]
        if option.startswith("--"):
            takes_value = option in ("--rcfile", "--init-file")
        else:
            takes_value = option.endswith(("o", "O"))
            letters += option
        at += 2 if takes_value else 1
    return letters, args[at:]


def shell_script(call: Call, shell: ShellState) -> tuple[str, list[str]]:
    """The text that a shell is given to run, and its arguments."""
    letters, operands = _shell_options(call.args)
    if "n" in letters:
        return "", []
    if "c" in letters:
        return "".join(operands[:1]), operands[2:]
    if "s" in letters or operands[:1] in ([], ["/dev/stdin"]):
        return shell.read(call.stdin), operands
    return shell.read(shell.file(operands[0], call.cwd)), operands[1:]
