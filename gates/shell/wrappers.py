"""Programs that run another program: which one, with which words, where."""

import os

from gates.shell.expand import Expander
from gates.shell.tree import Call, absolute
from gates.shell.unknown import UNKNOWN

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")

_UV = (
    "with/w= with-editable= with-requirements= python/p= project= directory= package= extra= group= only-group= "
    "no-group= env-file= from= index= index-url= module/m"
)
_CONDA = "name/n= prefix/p= cwd="
_NPX = "package/p= call/c= workspace/w="
# Each wrapper's options that take a value, in the notation of `argv.GRAMMARS`.
_WRAPPERS = {
    **dict.fromkeys(
        ("builtin", "command", "nohup", "setsid", "unbuffer", "busybox", "chronic"), ""
    ),
    **dict.fromkeys(("noglob", "nocorrect"), ""),  # zsh's
    **dict.fromkeys(
        (
            "chrt",
            "taskset",
            "direnv exec",
            "fakeroot",
            "eatmydata",
            "bunx",
            "pkexec",
            "xvfb-run",
        ),
        "",
    ),
    **dict.fromkeys(
        (
            "pipenv run",
            "pdm run",
            "hatch run",
            "rye run",
            "pixi run",
            "bundle exec",
            "cross-env",
        ),
        "",
    ),
    **dict.fromkeys(
        (
            "pnpm exec",
            "pnpm dlx",
            "yarn exec",
            "yarn dlx",
            "mise exec",
            "mise x",
            "devbox run",
        ),
        "",
    ),
    **dict.fromkeys(("uv run", "uv tool run", "uvx"), _UV),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    **dict.fromkeys(("npx", "npm exec"), _NPX),
    **dict.fromkeys(("su", "runuser"), "command/c= user/u= shell/s= group/g="),
    "dotenv": "e/e= file/f=",
    "nix develop": "command/c",
    "nix-shell": "run= command=",
    "poetry run": "directory/C= project/P=",
    "pipx run": "spec= python=",
    "exec": "a/a=",
    "time": "format/f= output/o=",
    "nice": "adjustment/n=",
    "ionice": "class/c= classdata/n=",
    "timeout": "signal/s= kill-after/k=",
    "gtimeout": "signal/s= kill-after/k=",
    "stdbuf": "input/i= output/o= error/e=",
    "caffeinate": "t/t= w/w=",
    "strace": "e/e= output/o= p/p= s/s=",
    "sudo": "user/u= group/g= host/h= prompt/p= chdir/D= close-from/C= role/r= type/t= command-timeout/T=",
    "doas": "user/u=",
    "env": "unset/u= chdir/C= split-string/S= ignore-environment/i",
    "flock": "timeout/w= conflict-exit-code/E= command/c=",
    "script": "command/c=",
    "watch": "interval/n=",
    "xargs": "I/I= replace/i? max-args/n= max-procs/P= L/L= delimiter/d= arg-file/a= E/E= max-chars/s= J/J=",
    "parallel": "jobs/j= I/I= max-args/n=",
}
_OWN_OPERAND = (
    "timeout",
    "gtimeout",
    "chrt",
    "taskset",
    "flock",
    "direnv exec",
    "script",
)


def _python_module(call: Call) -> list[Call] | None:
    for at, word in enumerate(call.args):
        if word.startswith("-m"):
            return [call.running([word[2:]] * (word != "-m") + call.args[at + 1 :])]
        if word in ("-", "-c") or not word.startswith("-"):
            break
    return None


def _with_input(
    call: Call, words: list[str], options: dict[str, str | None], shell: Expander
) -> list[Call]:
    """xargs and parallel, which add words from their input."""
    if ":::" in words:
        words, text = (
            words[: words.index(":::")],
            "\n".join(words[words.index(":::") + 1 :]),
        )
    else:
        text = shell.read(call.stdin)
    mark = options.get("I") or options.get("J") or options.get("replace") or "{}"
    if not any(mark in word for word in words):
        return (
            [Call(words + text.split(), call.env, call.cwd, [UNKNOWN])] if words else []
        )
    lines = text.splitlines()[:100]
    shell.budget.spend(sum(word.count(mark) for word in words) * sum(map(len, lines)))
    return [
        Call(
            [word.replace(mark, line) for word in words], call.env, call.cwd, [UNKNOWN]
        )
        for line in lines
    ]


def _peel(name: str, call: Call, args: list[str], shell: Expander) -> list[Call]:
    from gates.repo.argv import parse

    parsed = parse(
        _WRAPPERS[name],
        args,
        leading=name not in ("su", "runuser", "script", "nix-shell"),
    )
    options, words = dict(parsed.options), parsed.operands[name in _OWN_OPERAND :]
    if name == "command" and ("v" in options or "V" in options):
        return [call.running(["which", *words])]
    env = {**call.env}
    if name == "env":
        if "ignore-environment" in options or words[:1] == ["-"]:
            env, words = (
                dict.fromkeys((*os.environ, "CLAUDECODE"), ""),
                words[words[:1] == ["-"] :],
            )
        env |= {
            value or "": "" for option, value in parsed.options if option == "unset"
        }
    while words and (name in ("env", "cross-env", "sudo", "time") and "=" in words[0]):
        variable, _, env[variable] = words.pop(0).partition("=")
    folder = (
        options.get("chdir") or options.get("directory") or options.get("cwd") or "."
    )
    call = Call(call.words, env, absolute(folder, call.cwd), call.stdin)
    if name in ("xargs", "parallel"):
        return _with_input(call, words, options, shell)
    if name == "flock" and words[:1] == ["-c"]:
        return [call.running(["sh", *words])]
    if name == "sudo" and len(words) == 1 and ("s" in options or "i" in options):
        return [call.running(["sh", "-c", *words])]
    if split := options.get("split-string"):
        return [call.running(["sh", "-c", f'env {split} "$@"', "sh", *words])]
    script = (
        " ".join(words)
        if name == "watch"
        else options.get("command") or options.get("call") or options.get("run")
    )
    if script:
        return [call.running(["sh", "-c", script])]
    return [
        call.running(
            words[words.index("--") + 1 :]
            if name.startswith("mise") and "--" in words
            else words
        )
    ]


def unwrap(call: Call, shell: Expander) -> list[Call] | None:
    """What `call` runs, or None if it is no wrapper."""
    for length in (2, 1, 0):
        if (name := " ".join([call.program, *call.args[:length]])) in _WRAPPERS:
            return _peel(name, call, call.args[length:], shell)
    if (
        call.program in ("uv", "poetry")
        and "run" in call.args[1:6]
        and call.args[0].startswith("-")
    ):
        at = call.args.index("run")  # Their own options may stand on either side of it.
        return _peel(
            f"{call.program} run", call, call.args[:at] + call.args[at + 1 :], shell
        )
    if call.program.startswith("git-") and "git-core/" in call.words[0]:
        return [call.running(["git", call.program[4:], *call.args])]
    return _python_module(call) if call.program.startswith("python") else None


def shell_script(call: Call, shell: Expander) -> tuple[str, list[str]]:
    """The text that a shell is given to run, and its arguments."""
    flags, rest = "", call.args[::-1]
    while rest and rest[-1].startswith(("-", "+")):
        option = rest.pop()
        flags += "" if option.startswith("--") else option
        if rest and (
            option in ("--rcfile", "--init-file")
            or (option[-1] in "oO" and option[1] != "-")
        ):
            rest.pop()
    rest.reverse()
    if "n" in flags:
        return "", []
    if "c" in flags:
        return "".join(rest[:1]), rest[2:]
    if "s" in flags or rest[:1] in ([], ["/dev/stdin"]):
        return shell.read(call.stdin), rest
    return shell.read(shell.file(rest[0], call.cwd)), rest[1:]
