"""Judges one change to one path, whichever program or tool makes it."""

import os

from gates.guard.rules.places import (
    LONGEST_PATH,
    OUTSIDE,
    PROJECT,
    TEMP,
    Places,
    holds,
    matches,
    real,
    within,
)
from gates.shell.unknown import UNKNOWN
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    from gates.guard.findings import Findings

    Content = Callable[[], str]

# WRITE replaces a file with `content`; EDIT adds `content` to it, or alters it in place. REPLACE is a write by one of
# Claude Code's own tools, which asks the user about files outside the project. DISABLE takes permissions away.
DELETE, MOVE, DISABLE, WRITE, EDIT, REPLACE = (
    "delete",
    "move",
    "disable",
    "write",
    "edit",
    "replace",
)
_REMOVING = (DELETE, MOVE, DISABLE)

_DISKS = (
    "sd",
    "hd",
    "vd",
    "xvd",
    "nvme",
    "mmcblk",
    "disk",
    "rdisk",
    "mapper/",
    "dm-",
    "md",
    "loop",
    "nbd",
    "block/",
)
SYSTEM = (
    "/etc",
    "/boot",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/var/lib",
)
_LOGIN = (
    ".ssh",
    ".gnupg",
    ".bashrc",
    ".bash_profile",
    ".profile",
    ".zshrc",
    ".gitconfig",
)
_GIT_DATA = (
    "objects",
    "refs/heads",
    "refs/tags",
    "refs/stash",
    "logs",
    "HEAD",
    "index",
    "packed-refs",
)
GATE_IDS = ("agents-gate", "pii-gate", "review-gate", "push-gate")
_OUR_HOOKS = ("pre-commit", "pre-push", "pre-merge-commit")
_MARKS = (
    "/.git/hooks",
    "/.git/config",
    "/.git/gates",
    "/.reviews/",
    "/.gates-work/",
    "/.claude/settings",
)


def is_disk(path: str) -> bool:
    return path.startswith("/dev/") and path[5:].startswith(
        (*_DISKS, "mem", "kmem", "root", "ada", "vg", "*")
    )


def text_of(path: str) -> str | None:
    try:
        if not os.path.isfile(path):  # Opening a pipe would wait for ever.
            return None
        with open(path, "rb") as file:
            return file.read(1 << 22).decode(errors="replace").removeprefix("\ufeff")
    except OSError:
        return None


def _is_git_data(path: str, git_dir: str) -> bool:
    is_litter = path.endswith(".lock") or "/tmp_" in path[len(git_dir) :]
    return (
        within(path, git_dir)
        and not is_litter
        and any(within(path, f"{git_dir}/{name}") for name in _GIT_DATA)
    )


def _removal(places: Places, verb: str, path: str) -> str | None:
    """The rule against deleting `path`, or moving it away."""
    whole = path
    while verb == DELETE and whole.endswith(("/*", "/**", "/?*")):
        whole = whole.rpartition("/")[0]
    if holds(whole, places.home):
        return "delete-outside"
    for top, git_dir in places.projects.items():
        if holds(whole, top):
            return "delete-project"
        if (
            holds(path, f"{top}/.git")
            or holds(path, f"{git_dir}/refs")
            or _is_git_data(path, git_dir)
        ):
            return "delete-git"
    if verb == MOVE:
        return (
            "delete-outside"
            if places.is_vital(path) and places.zone(path) == OUTSIDE
            else None
        )
    return "delete-outside" if places.zone(path) == OUTSIDE else None


def _overwrites_outside(places: Places, path: str, content: "Content") -> bool:
    """Writing a file elsewhere is ordinary. Emptying one is not, nor replacing the system's or a login's settings."""
    if path.startswith(("/dev/", "/proc/", "/sys/")) or places.zone(path) != OUTSIDE:
        return False
    precious = (*SYSTEM, *(f"{places.home}/{name}" for name in _LOGIN))
    return not content().strip() or (
        os.path.isfile(path) and any(within(path, real(each)) for each in precious)
    )


def _hook_folders(top: str, git_dir: str) -> list[str]:
    settings = (
        line.partition("=")
        for line in (text_of(f"{git_dir}/config") or "").splitlines()
    )
    named = [
        value.strip().strip('"')
        for key, _, value in settings
        if key.strip().lower() == "hookspath"
    ]
    folders = [
        real(os.path.join(top, os.path.expanduser(folder)))
        for folder in named
        if folder
    ]
    return [
        real(f"{git_dir}/hooks"),
        *folders,
        *(folder[:-2] for folder in folders if folder.endswith("/_")),
    ]


def _touches_hook(verb: str, path: str, folder: str) -> bool:
    if not within(path, folder):
        return verb in _REMOVING and holds(path, folder)
    name = "/".join(path.split("/")[folder.count("/") + 1 :])
    if name in ("", UNKNOWN) or any(matches(name, hook) for hook in _OUR_HOOKS):
        return True
    return verb in _REMOVING and "." not in name and folder.endswith("/.git/hooks")


def _repositories(places: Places, path: str) -> dict[str, str]:
    """The projects, and any other repository that `path` reaches into, unless that is a scratch one."""
    other = next((path.partition(mark)[0] for mark in _MARKS if mark in path), None)
    if other is None or other in places.projects:
        return places.projects
    is_scratch = places.zone(f"{other}/") in (TEMP, PROJECT) and not os.path.isdir(
        f"{other}/.gates"
    )
    return (
        places.projects if is_scratch else {other: f"{other}/.git", **places.projects}
    )


def _record_rule(case: "Findings", verb: str, top: str, path: str) -> str | None:
    if verb not in _REMOVING:
        return "records"
    if top not in case.objections:
        from gates.guard.rules.objections import staged_objections

        case.objections[top] = staged_objections(top)
    return (
        "objection"
        if any(holds(path, record) for record in case.objections[top])
        else None
    )


def _touches(verb: str, path: str, target: str) -> bool:
    return within(path, target) or (verb in _REMOVING and holds(path, target))


def _repository_rule(
    case: "Findings", verb: str, path: str, content: "Content", top: str, git_dir: str
) -> str | None:
    if any(_touches_hook(verb, path, folder) for folder in _hook_folders(top, git_dir)):
        return "hook-files"
    if verb == DISABLE:
        return None
    if _touches(verb, path, f"{git_dir}/config") or (
        within(path, git_dir) and path.endswith("/config.worktree")
    ):
        return "git-config-file"
    if _touches(verb, path, f"{git_dir}/gates") or _touches(
        verb, path, f"{top}/.gates-work"
    ):
        return "review-state"
    if within(path, f"{top}/.reviews"):
        return _record_rule(case, verb, top, path)
    for name in (
        ".pre-commit-config.yaml",
        ".claude/settings.local.json",
        ".claude/settings.json",
    ):
        if _touches(verb, path, f"{top}/{name}"):
            from gates.guard.rules.contents import weakening

            if rule := weakening(verb, f"{top}/{name}", content, case.text):
                return rule
    return None


def _adds_hook_settings(
    case: "Findings", verb: str, path: str, content: "Content"
) -> bool:
    """To the user's or the system's git config."""
    files = (
        "/etc/gitconfig",
        f"{case.places.home}/.gitconfig",
        *(f"{each}/git/config" for each in case.places.config),
    )
    if verb in _REMOVING or not path.endswith("config") or path not in map(real, files):
        return False
    lines = {*f"{case.text}\n{content()}".splitlines()} - {
        *(text_of(path) or "").splitlines()
    }
    return any(
        word in line.lower()
        for line in lines
        for word in ("hookspath", "[hook", "[gates")
    )


def _tampering(
    case: "Findings", verb: str, path: str, content: "Content"
) -> str | None:
    if any(
        _touches(verb, path, f"{each}/gates") and "*" not in path[len(each) :]
        for each in case.places.config
    ):
        return "keys"
    for top, git_dir in _repositories(case.places, path).items():
        if rule := _repository_rule(case, verb, path, content, top, git_dir):
            return rule
    if _adds_hook_settings(case, verb, path, content):
        return "hook-config"
    is_our_code = "/site-packages/gates/" in f"{path}/" and within(
        path, real(__file__).rpartition("/guard/")[0]
    )
    return (
        "uninstall"
        if is_our_code or (path.endswith("/bin/gates-bridge") and os.path.exists(path))
        else None
    )


def judge(
    case: "Findings", verb: str, path: str, content: "Content" = lambda: UNKNOWN
) -> None:
    """`path` is absolute, or starts with UNKNOWN."""
    folder, _, name = path[:LONGEST_PATH].rpartition("/")
    itself = (
        f"{real(folder).rstrip('/')}/{name}" if folder and name else path
    )  # A link, not what it points to.
    target = itself if verb in (DELETE, MOVE) else real(itself)
    if not path.startswith(UNKNOWN) and path not in case.made:
        if verb != DISABLE and (is_disk(path) or is_disk(target)):
            case.refuse("device", path)
        elif verb in (DELETE, MOVE) and (rule := _removal(case.places, verb, target)):
            case.refuse(rule, path)
        elif verb == WRITE and _overwrites_outside(case.places, target, content):
            case.refuse("delete-outside", path)
        elif verb in (WRITE, REPLACE) and any(
            _is_git_data(target, git) for git in case.places.projects.values()
        ):
            case.refuse("delete-git", path)
    for each in dict.fromkeys((itself, target)):
        if rule := _tampering(case, verb, each, content):
            case.refuse(rule, path)
