"""Rules about a command line.

Each program goes to the modules that know it, and no others are loaded. Each of them
has `check(call, shell, inspection)`.
"""

import os

from gates.guard.actions import Run
from gates.guard.inspection import Inspection
from gates.shell.calls import UNKNOWN, Call, Stream, absolute, program_name
from gates.shell.tree import MAX_DEPTH, TooMuch
from gates.shell.walk import Shell, Watcher
from gates.shell.wrappers import SHELLS

_PROGRAMS = {
    "git": "git hub",
    "files": "rm unlink shred srm rimraf trash trash-put truncate mv cp ln install "
    "rsync tee sponge touch dd chmod chown chgrp chattr sed gsed perl awk gawk ed ex "
    "vi vim nvim nano patch curl wget tar unzip gzip yq find apply_patch applypatch",
    "disks": "mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard fdisk sfdisk "
    "cfdisk gdisk sgdisk parted cryptsetup badblocks hdparm nvme diskutil pvcreate "
    "pvremove lvremove vgremove zpool zfs",
    "gates_itself": "gates gates-bridge review-gates ssh-keygen pip pipx uv",
    "hook_managers": "pre-commit pre_commit prek husky lefthook",
    "inline_code": "python node nodejs bun deno ruby perl php",
    "git_front_ends": "gt",
    "code_host": "gh glab hub curl wget http https xh",
}
RULES_FOR: dict[str, list[str]] = {}
for _module, _names in _PROGRAMS.items():
    for _name in _names.split():
        RULES_FOR.setdefault(_name, []).append(_module)

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "uv", "go", "gem", "bundle")
# What these run is on another machine or in a container, away from the project.
RUN_ELSEWHERE = (
    *("ssh", "mosh", "autossh", "sshpass", "docker", "docker-compose", "podman"),
    *("nerdctl", "kubectl", "oc", "vagrant", "lxc", "incus", "multipass", "limactl"),
    *("gcloud", "az", "aws", "heroku", "fly", "flyctl", "adb", "chroot", "ansible"),
)
# Among the arguments of an unknown program, these names start a command.
UNMISTAKABLE = ("git", "hub", "gt", "gh", "gates")
GIT_READERS = (
    *("status", "log", "diff", "show", "rev-parse", "ls-files", "grep", "blame"),
    *("describe", "shortlog", "cat-file", "rev-list", "ls-tree"),
)
_KEEP_THE_INDEX = (
    *("git", "hub", "cd", "pushd", "popd", "pwd", "echo", "printf", "cat", "ls"),
    *("head", "tail", "wc", "grep", "rg", "sort", "test", "[", ":", "true", "false"),
    *("set", "export", "unset", "date", "sleep", "sh", "bash", "zsh", "eval"),
    *("which", "exit", "pytest", "ruff", "mypy", "black", "eslint", "tsc"),
)
# Whatever follows one of these is text, even behind a wrapper.
SHOW_TEXT = (
    *("echo", "printf", "print", "say", "logger", "notify-send", "cowsay", "figlet"),
    *("man", "tldr", "cheat", "whatis", "apropos", "which", "whereis"),
    *("grep", "egrep", "fgrep", "rg", "ag", "ack", "pgrep"),
)
# None of these runs its arguments as a command, or the shell's reader has followed it.
TAKE_ONLY_DATA = (
    *_KEEP_THE_INDEX,
    *SHELLS,
    *SHOW_TEXT,
    *("info", "help", "type", "hash", "jq", "less", "more", "bat", "diff", "mkdir"),
    *("stat", "file", "du", "gates", "apt", "apt-get", "apk", "dnf", "yum", "brew"),
    *("pacman", "pip", "pip3", "trap", "alias", "complete", "compdef", "history"),
    *("local", "declare", "read", "find"),
)
_HARMLESS_OUTPUTS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")
# Judging a changed path takes about as long as reading this many characters.
PATH_COST = 4000


def rules_for(program: str) -> list[str]:
    """A version or a kind may follow the name: husky@9, mkfs.ext4, python3.12."""
    family = program.partition("@")[0].partition(".")[0]
    return RULES_FOR.get(family) or RULES_FOR.get(family.rstrip("0123456789")) or []


def as_programs(call: Call) -> list[str]:
    """Each of its words as a program's name, without a version after `@`."""
    return [program_name(word).partition("@")[0] for word in call.words]


def _may_name_keys(text: str) -> bool:
    config = os.path.basename(os.environ.get("XDG_CONFIG_HOME", "").rstrip("/"))
    return ".config" in text or "/gates/" in text or (config != "" and config in text)


def _is_git(call: Call) -> bool:
    computed = call.program == UNKNOWN and call.args[:1] in (["commit"], ["push"])
    return computed or call.program == "git"


def _modules_by_arguments(call: Call) -> list[str]:
    """For a program that no rule knows by name."""
    modules = []
    if call.has("--no-verify"):
        modules.append("git_front_ends")
    inner = {"--", "rm", *UNMISTAKABLE, *SHELLS}
    is_hinted = any(program_name(word) in inner or "git " in word for word in call.args)
    if is_hinted and call.program not in RUN_ELSEWHERE:
        modules.append("unknown_wrappers")
    return modules


def _may_reach_a_service(call: Call) -> bool:
    from gates.guard.command_rules.services_table import SERVICE_PROGRAMS

    return call.program == "ssh" or not SERVICE_PROGRAMS.isdisjoint(as_programs(call))


def _modules_for(call: Call, inspection: Inspection) -> list[str]:
    if _is_git(call):
        return ["git"] if call.args and call.args[0] not in GIT_READERS else []
    if any(call.program in agent.programs for agent in inspection.session.agents):
        return ["gates_itself"]
    modules = [*rules_for(call.program)]
    if call.program in TAKE_ONLY_DATA or modules == ["files"]:
        return modules
    modules = modules or _modules_by_arguments(call)
    if call.program in PACKAGE_MANAGERS and call.has("husky", "lefthook"):
        modules.append("hook_managers")
    if _may_reach_a_service(call):
        modules.append("services")
    return modules


def check_overwritten(
    path: str, content: Stream, cwd: str, inspection: Inspection
) -> None:
    if UNKNOWN in path:  # It may stand for each file that git has listed.
        from gates.guard.command_rules.listings import check_overwriting

        check_overwriting(path, content, cwd, inspection)


class CommandWatcher(Watcher):
    def __init__(self, inspection: Inspection) -> None:
        self.inspection = inspection

    def runs(self, call: Call, shell: Shell) -> None:
        if call.env.get("GATES_BYPASS"):
            self.inspection.report("bypass", "GATES_BYPASS")
        modules = _modules_for(call, self.inspection)
        if _may_name_keys(" ".join([call.cwd, *call.args])):
            modules.insert(0, "keys")
        for name in modules:
            module = __import__(f"{__name__}.{name}", fromlist=["check"])
            module.check(call, shell, self.inspection)
        if call.program not in _KEEP_THE_INDEX and not _is_git(call):
            self.inspection.earlier.changed_index = True

    def reads(self, path: str) -> None:
        if _may_name_keys(path) and self.inspection.places.is_key(path):
            self.inspection.report("keys", path)

    def writes(self, path: str, content: Stream, appends: bool, shell: Shell) -> None:
        if path in _HARMLESS_OUTPUTS:
            return
        from gates.guard.path_rules import check_change, note_new_file
        from gates.guard.path_rules.change import EDIT, WRITE, PathChange

        shell.budget.spend(PATH_COST)
        verb = EDIT if appends else WRITE
        change = PathChange(verb, path, lambda: shell.read(content))
        if not appends:
            check_overwritten(path, content, shell.cwd, self.inspection)
        check_change(change, self.inspection)
        note_new_file(path, self.inspection)

    def forks_without_end(self) -> None:
        self.inspection.report("fork-bomb", "this function")


def _readable(text: str) -> str:
    return text.encode(errors="replace").decode().replace(UNKNOWN, "")


def check_command_line(action: Run, inspection: Inspection) -> None:
    inspection.command = action.command
    folder = os.path.expanduser(_readable(action.folder))
    shell = Shell(absolute(folder, inspection.session.cwd), CommandWatcher(inspection))
    try:
        shell.script(_readable(action.command))
    except TooMuch as limit:
        inspection.report("too-big", str(limit))
    except RecursionError:
        inspection.report("too-big", f"{MAX_DEPTH} levels of nesting")
