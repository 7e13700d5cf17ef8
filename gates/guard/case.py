"""One tool call under judgement. Hands each program to the rules that know it, and loads no others."""

import os

from gates.guard.findings import Findings
from gates.shell.tree import Call, Stream
from gates.shell.unknown import UNKNOWN
from gates.shell.walk import Shell, Watcher
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.guard.rules.git import Commit

# Each module in rules/ has `check(call, shell, case)`.
_RULES = {
    "files": "rm unlink shred srm rimraf trash trash-put truncate mv cp ln install rsync tee sponge touch dd chmod "
    "chown chgrp chattr sed gsed perl awk gawk ed ex vi vim nvim nano patch curl wget tar unzip gzip yq find",
    "disks": "mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard fdisk sfdisk cfdisk gdisk sgdisk parted "
    "cryptsetup badblocks hdparm nvme diskutil pvcreate pvremove lvremove vgremove zpool zfs",
    "tools": "gates gates-bridge review-gates pre-commit pre_commit prek husky lefthook claude ssh-keygen pip pipx uv",
    "inline": "python node nodejs bun deno ruby perl php",
}
GIT_READERS = "status log diff show rev-parse ls-files grep blame describe shortlog cat-file rev-list ls-tree"
_KEEP_THE_INDEX = (
    "cd pushd popd pwd echo printf cat ls head tail wc grep rg sort test [ : true false set export unset date sleep "
    "sh bash zsh eval which exit pytest ruff mypy black eslint tsc"
)
_HARMLESS_OUTPUTS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


def _among(name: str, names: str) -> bool:
    return f" {name} " in f" {names} "


class Case(Findings, Watcher):
    def __init__(self, cwd: str, text: str) -> None:
        super().__init__(cwd, text)
        self.commits: list[Commit] = []
        self.index_may_change = False
        self.uses_bypass = False
        self.makes_repository = False
        self.question: str | None = None  # For the user, if nothing is refused.
        self.aliases: dict[
            str, str
        ] = {}  # git aliases that this command line has set or looked up.
        self._config_home = (
            os.path.basename(os.environ.get("XDG_CONFIG_HOME", "").rstrip("/"))
            or ".config"
        )

    def may_name_keys(self, text: str) -> bool:
        return ".config" in text or self._config_home in text or "/gates/" in text

    def runs(self, call: Call, shell: Shell) -> None:
        self.uses_bypass |= bool(call.env.get("GATES_BYPASS"))
        if self.may_name_keys(call.cwd) or any(map(self.may_name_keys, call.args)):
            self._ask("keys", call, shell)
        if call.program == "git" or (
            call.program == UNKNOWN and call.args[:1] in (["commit"], ["push"])
        ):
            if call.args and not _among(call.args[0], GIT_READERS):
                self._ask("git", call, shell)
            return
        family = call.program.partition("@")[0].partition(".")[
            0
        ]  # As in husky@9, mkfs.ext4 and python3.12.
        for module, programs in _RULES.items():
            if _among(family, programs) or _among(
                family.rstrip("0123456789"), programs
            ):
                self._ask(module, call, shell)
        self.index_may_change |= not _among(call.program, _KEEP_THE_INDEX)

    def _ask(self, module: str, call: Call, shell: Shell) -> None:
        __import__(f"gates.guard.rules.{module}", fromlist=["check"]).check(
            call, shell, self
        )

    def opens(self, operator: str, path: str, content: Stream, shell: Shell) -> None:
        if operator == "<":
            if self.may_name_keys(path) and self.places.is_key(path):
                self.refuse("keys", path)
        elif path not in _HARMLESS_OUTPUTS:
            from gates.guard.rules.changes import EDIT, WRITE, judge

            shell.budget.spend(4000)
            judge(
                self,
                EDIT if operator.endswith(">>") else WRITE,
                path,
                lambda: shell.read(content),
            )
            self.note_written(path)

    def note_written(self, path: str) -> None:
        if not {UNKNOWN, *"*?["} & {*path} and not os.path.lexists(path):
            self.made.add(path)

    def forks_without_end(self) -> None:
        self.refuse("fork-bomb", "this function")
