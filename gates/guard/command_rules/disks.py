"""Programs that format, partition or erase disks.

On an image file, or only listing, they are ordinary.
"""

from gates.guard.inspection import Inspection
from gates.guard.places import is_disk
from gates.shell.calls import Call, absolute
from gates.shell.walk import Shell

_PARTITIONERS = ("fdisk", "sfdisk", "cfdisk", "gdisk", "sgdisk", "parted")
_LISTING = {
    *("-l", "--list", "-p", "--print", "print", "-d", "--dump"),
    *("-J", "--json", "-V", "--verify", "-i", "--info"),
}
_CHANGING = {"mklabel", "mkpart", "rm", "-Z", "--zap-all"}
# These erase only when a word starts with one of the following.
_ERASING = {
    "wipefs": ("-a", "--all", "-o", "--offset"),
    "cryptsetup": ("luksFormat", "erase", "luksErase"),
    "badblocks": ("-w",),
    "hdparm": ("--security-erase", "--trim-sector", "--write-sector"),
    "nvme": ("format", "sanitize", "write"),
    "diskutil": (
        *("erase", "zeroDisk", "randomDisk"),
        *("secureErase", "partitionDisk", "reformat"),
    ),
    "zpool": ("destroy", "labelclear"),
    "zfs": ("destroy",),
}
_TAKE_NO_DEVICE_PATH = ("diskutil", "zpool", "zfs", "lvremove", "vgremove")


def _erases(name: str, words: set[str]) -> bool:
    if words & {"--help", "--no-act", "--dry-run"}:
        return False
    if name in ("wipefs", "zfs") and "-n" in words:
        return False
    if name == "sgdisk" and words & {"-d", "-l"}:  # Here they delete and load.
        return True
    if name in _PARTITIONERS and words & _LISTING:
        return bool(words & _CHANGING)
    return name not in _ERASING or any(w.startswith(_ERASING[name]) for w in words)


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if not call.args or not _erases(call.program, {*call.args, *call.short_options}):
        return
    if call.program in _TAKE_NO_DEVICE_PATH:
        inspection.report("device", call.args[-1])
        return
    for word in call.args:
        if is_disk(absolute(word, call.cwd)):
            inspection.report("device", word)
