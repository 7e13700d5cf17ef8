"""Programs that format, partition or erase disks. On an image file, or only listing, they are ordinary."""

from gates.guard.case import Case
from gates.guard.rules.changes import is_disk
from gates.shell.tree import Call, absolute
from gates.shell.walk import Shell

_LISTING = {
    "-l",
    "--list",
    "-p",
    "--print",
    "print",
    "-d",
    "--dump",
    "-J",
    "--json",
    "-V",
    "--verify",
    "-i",
    "--info",
}
_PARTITIONERS = ("fdisk", "sfdisk", "cfdisk", "gdisk", "sgdisk", "parted")
# These erase only when a word starts with one of the following.
_ERASING = {
    "wipefs": ("-a", "--all", "-o", "--offset"),
    "cryptsetup": ("luksFormat", "erase", "luksErase"),
    "badblocks": ("-w",),
    "hdparm": ("--security-erase", "--trim-sector", "--write-sector"),
    "nvme": ("format", "sanitize", "write"),
    "diskutil": (
        "erase",
        "zeroDisk",
        "randomDisk",
        "secureErase",
        "partitionDisk",
        "reformat",
    ),
    "zpool": ("destroy", "labelclear"),
    "zfs": ("destroy",),
}
_BY_NAME = (
    "diskutil",
    "zpool",
    "zfs",
    "lvremove",
    "vgremove",
)  # These take no path under /dev.


def check(call: Call, shell: Shell, case: Case) -> None:
    letters = [
        f"-{letter}"
        for word in call.args
        if word[:1] == "-" and word[1:].isalpha()
        for letter in word[1:]
    ]
    name, words = call.program, {*call.args, *letters}
    if words & {"--help", "--no-act", "--dry-run"} or (
        name in ("wipefs", "zfs") and "-n" in words
    ):
        return
    changing = {
        "mklabel",
        "mkpart",
        "rm",
        "-Z",
        "--zap-all",
        *(["-d", "-l"] if name == "sgdisk" else []),
    }
    if name in _PARTITIONERS and words & _LISTING and not words & changing:
        return
    if name in _ERASING and not any(word.startswith(_ERASING[name]) for word in words):
        return
    for word in call.args[-1:] if name in _BY_NAME else call.args:
        if name in _BY_NAME or is_disk(absolute(word, call.cwd)):
            case.refuse("device", word)
