"""Ways to make git skip its hooks: flags, variables, config and plumbing."""

from gates.guard.command_rules import CommandWatcher
from gates.guard.command_rules.git_command import GitCommand
from gates.guard.inspection import Inspection
from gates.guard.places import text_of
from gates.shell.calls import UNKNOWN, Call, absolute
from gates.shell.walk import Shell

_RUN_HOOKS = (
    *("commit", "push", "merge", "pull"),
    *("rebase", "am", "cherry-pick", "revert"),
)
_PLUMBING = ("commit-tree", "fast-import", "send-pack", "http-push")
_CONFIG_VERBS = (
    *("get", "list", "set", "unset", "edit"),
    *("remove-section", "rename-section"),
)


def run_alias(alias: str, git: GitCommand, args: list[str], shell: Shell) -> None:
    if alias.startswith("!"):
        shell.child(git.call, f'{alias[1:]} "$@"', args)
        return
    from gates.system.text import quote

    # The call's folder and variables already say where the repository is.
    settings = [f"-c {quote(f'{key}={value}')}" for key, value in git.config.items()]
    shell.child(git.call, f'git {" ".join(settings)} {alias} "$@"', args)


def _is_about_hooks(key: str) -> bool:
    return key == "core.hookspath" or key.partition(".")[0] in ("hook", "gates")


def _may_move_hooks(file: str, call: Call, shell: Shell) -> bool:
    """Whether a config file is about hooks, or cannot be read to tell."""
    if file.startswith("~/"):
        file = shell.home() + file[1:]
    path = absolute(file, call.cwd)
    if path == "/dev/null":
        return False
    text = shell.read(shell.files[path]) if path in shell.files else text_of(path)
    if text is None:
        return True
    return any(word in text.lower() for word in ("hook", "[gates", UNKNOWN))


def check_surroundings(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    """The variables and settings under which a command would run its hooks."""
    env = git.call.env
    if env:
        from gates.guard.command_rules.hook_managers import skipping_variables

        for setting in skipping_variables(env):
            inspection.report("skip-variable", setting)
    for key in filter(_is_about_hooks, git.config):
        inspection.report("hook-config", key)
    files = {key: env.get(key) for key in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")}
    files |= {key: git.config[key] for key in git.config if key.startswith("include")}
    for key, file in files.items():
        if file and _may_move_hooks(file, git.call, shell):
            inspection.report("hook-config", key)


def _hooks_depend_on_path(cwd: str) -> bool:
    """pre-commit itself advises unsetting core.hooksPath.

    That does harm only if the gates run through it.
    """
    from gates.hooks.git_hooks import is_installed
    from gates.repo.git import GitError, Repo

    try:
        repo = Repo(cwd)
        return bool(repo.config("core.hooksPath")) and is_installed(repo)
    except (GitError, ValueError):
        return False


def _changes_hooks(
    verbs: list[str], operands: list[str], call: Call, shell: Shell
) -> bool:
    key, value = operands[0].lower(), "".join(operands[1:2])
    if any(verb.endswith("-section") for verb in verbs):
        sections = [name.lower() for name in operands]
        return "core" in sections or any(map(_is_about_hooks, sections))
    if any(verb.startswith("unset") for verb in verbs):
        if key == "core.hookspath":
            return _hooks_depend_on_path(call.cwd)
        return key.startswith("hook.") or key == "gates.clients"
    if key.startswith("include") and value:
        file = value if value.startswith(("/", "~")) else f".git/{value}"
        return _may_move_hooks(file, call, shell)
    return len(operands) > 1 and _is_about_hooks(key)


def _check_new_alias(
    alias: str, git: GitCommand, shell: Shell, inspection: Inspection
) -> None:
    """What an alias would do is judged when it is used, but skipping hooks, now."""
    trial = Inspection(inspection.session)
    trial.deadline = inspection.deadline
    child = shell.fork()
    child.watcher = CommandWatcher(trial)
    run_alias(alias, git, [], child)
    for breach in trial.breaches:
        if breach.rule in ("no-verify", "hook-config"):
            inspection.breaches.append(breach)


def _check_config(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    operands, verbs = git.operands, [*git.options]
    if git.verb in _CONFIG_VERBS:
        operands, verbs = operands[1:], [git.verb, *verbs]
    if not operands or any(verb.startswith(("get", "list")) for verb in verbs):
        return
    if _changes_hooks(verbs, operands, git.call, shell):
        inspection.report("hook-config", operands[0])
    key, value = operands[0].lower(), "".join(operands[1:2])
    if key.startswith("alias.") and value:
        inspection.earlier.aliases[key.removeprefix("alias.")] = value
        _check_new_alias(value, git, shell, inspection)


def check_hook_skipping(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    name = git.name
    # Extensions such as git-cz and git-town pass the option on.
    if git.has("no-verify") and name not in ("config", "tag", "notes"):
        short = " (or -n)" if name in ("commit", "am") else ""
        inspection.report("no-verify", f"git {name} --no-verify{short}")
    if name in _RUN_HOOKS:
        check_surroundings(git, shell, inspection)
    elif name == "config":
        _check_config(git, shell, inspection)
    elif name in _PLUMBING:
        inspection.report("plumbing", f"git {name}")
    elif name == "hash-object" and "commit" in git.operands and git.has("w"):
        inspection.report("plumbing", "Writing a commit with git hash-object")
