"""Ways to make git skip its hooks: flags, variables, config and plumbing."""

from gates.guard.case import Case
from gates.guard.rules.changes import GATE_IDS, text_of
from gates.repo.argv import Parsed, is_on
from gates.shell.tree import Call, absolute
from gates.shell.unknown import UNKNOWN
from gates.shell.walk import Shell

_RUN_HOOKS = (
    "commit",
    "push",
    "merge",
    "pull",
    "rebase",
    "am",
    "cherry-pick",
    "revert",
)
_SWITCHES = {
    "PRE_COMMIT_ALLOW_NO_CONFIG": ("1", "true"),
    "HUSKY": ("0",),
    "HUSKY_SKIP_HOOKS": ("1", "true"),
    "LEFTHOOK": ("0", "false"),
    "OVERCOMMIT_DISABLE": ("1",),
    "SKIP_SIMPLE_GIT_HOOKS": ("1",),
}
_CONFIG_VERBS = (
    "get",
    "list",
    "set",
    "unset",
    "remove-section",
    "rename-section",
    "edit",
)


def config_given(
    options: list[tuple[str, str | None]], env: dict[str, str]
) -> dict[str, str]:
    """The settings that one git command gets through its environment and options. Keys are in lower case."""
    pairs = [
        (key, env.get(name.replace("KEY", "VALUE"), ""))
        for name, key in env.items()
        if "GIT_CONFIG_KEY_" in name
    ]
    texts = env.get("GIT_CONFIG_PARAMETERS", "").replace("'='", "=").split("'")
    texts += [value or "" for name, value in options if name in ("-c", "--config-env")]
    pairs += [
        (key.strip(), value)
        for key, _, value in (text.partition("=") for text in texts)
    ]
    return {key.lower(): value for key, value in pairs}


def run_alias(
    alias: str, options: list[str], args: list[str], call: Call, shell: Shell
) -> None:
    if alias.startswith("!"):
        shell.child(call, f'{alias[1:]} "$@"', args)
    else:
        from gates.system.text import quote

        shell.child(call, f'git {" ".join(map(quote, options))} {alias} "$@"', args)


def _is_about_hooks(key: str) -> bool:
    return key == "core.hookspath" or key.partition(".")[0] in ("hook", "gates")


def _may_move_hooks(file: str, call: Call, shell: Shell) -> bool:
    """Whether a config file is about hooks, or cannot be read to tell."""
    path = absolute(
        shell.home() + file[1:] if file.startswith("~/") else file, call.cwd
    )
    text = (
        shell.read(shell.files[path])
        if path in shell.files
        else ""
        if path == "/dev/null"
        else text_of(path)
    )
    return text is None or any(
        word in text.lower() for word in ("hook", "[gates", UNKNOWN)
    )


def _check_surroundings(
    config: dict[str, str], call: Call, shell: Shell, case: Case
) -> None:
    for variable in ("SKIP", "PREK_SKIP"):
        skipped = [hook.strip() for hook in call.env.get(variable, "").split(",")]
        for gate in (
            hook
            for hook in skipped
            if hook in GATE_IDS or (hook == UNKNOWN and skipped == [hook])
        ):
            case.refuse("skip-variable", f"{variable}={gate}")
    for variable, values in _SWITCHES.items():
        if call.env.get(variable) in values:
            case.refuse("skip-variable", f"{variable}={call.env[variable]}")
    files = {
        name: call.env.get(name) for name in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")
    }
    files |= {key: value for key, value in config.items() if key.startswith("include")}
    for key in (*config, *files):
        if _is_about_hooks(key) or (
            (file := files.get(key)) and _may_move_hooks(file, call, shell)
        ):
            case.refuse("hook-config", key)


def _hooks_depend_on_path(call: Call) -> bool:
    """pre-commit itself advises unsetting core.hooksPath, which does harm only if the gates run through it."""
    from gates.hooks.git_hooks import is_installed
    from gates.repo.git import GitError, Repo

    try:
        repo = Repo(call.cwd)
        return bool(repo.config("core.hooksPath")) and is_installed(repo)
    except (GitError, ValueError):
        return False


def _check_config(parsed: Parsed, call: Call, shell: Shell, case: Case) -> None:
    operands, verbs = parsed.operands, [name for name, _ in parsed.options]
    if operands and operands[0] in _CONFIG_VERBS:
        verbs, operands = [operands[0], *verbs], operands[1:]
    if not operands or any(verb.startswith(("get", "list")) for verb in verbs):
        return
    key, value = operands[0].lower(), "".join(operands[1:2])
    if any(verb.endswith("-section") for verb in verbs):
        is_refused = any(
            name.lower() == "core" or _is_about_hooks(name.lower()) for name in operands
        )
    elif any(verb.startswith("unset") for verb in verbs):
        is_refused = key.startswith("hook.") or (
            key == "core.hookspath" and _hooks_depend_on_path(call)
        )
    elif key.startswith("include") and value:
        is_refused = _may_move_hooks(
            value if value[0] in "/~" else f".git/{value}", call, shell
        )
    else:
        is_refused = len(operands) > 1 and _is_about_hooks(key)
    if is_refused:
        case.refuse("hook-config", operands[0])
    if key.startswith("alias.") and value:
        case.aliases[key[6:]] = value
        trial = Case(
            case.cwd, case.text
        )  # What the alias would do is judged when it is used; skipping hooks, now.
        child = shell.fork()
        child.watcher = trial
        run_alias(value, [], [], call, child)
        case.found += [
            finding
            for finding in trial.found
            if finding[0] in ("no-verify", "hook-config")
        ]


def check(
    name: str,
    parsed: Parsed,
    config: dict[str, str],
    call: Call,
    shell: Shell,
    case: Case,
) -> None:
    if name in _RUN_HOOKS:
        if is_on(parsed, "no-verify"):
            case.refuse(
                "no-verify",
                f"git {name} --no-verify"
                + (" (or -n)" if name in ("commit", "am") else ""),
            )
        _check_surroundings(config, call, shell, case)
    elif name == "config":
        _check_config(parsed, call, shell, case)
    elif name in ("commit-tree", "fast-import", "send-pack", "http-push"):
        case.refuse("plumbing", f"git {name}")
    elif (
        name == "hash-object"
        and "commit" in parsed.operands
        and "w" in dict(parsed.options)
    ):
        case.refuse("plumbing", "Writing a commit with git hash-object")
