"""What init, uninstall and doctor do for all the coding agents."""

from collections.abc import Iterator, Sequence

from gates.clients import backups, proving
from gates.clients.hook_entries import CHOSEN_CLIENTS
from gates.clients.installing import Installed, setup_of
from gates.clients.registry import CLIENTS, DEFAULT, NAMES
from gates.hooks.checks import Check
from gates.repo.edits import Edits
from gates.repo.git import Repo
from gates.repo.local_config import set_local
from gates.system.invocation import gates_command

# Git settings, by which doctor tells a choice from a fault.
_WANTS_DEFAULT = f"gates.{DEFAULT}"
_LEFT_OUT = "gates.leftOut"  # the other clients that were found, with spaces between


def chosen(repo: Repo, asked: Sequence[str], declined: Sequence[str]) -> list[str]:
    """Those asked for, or else all that are found; and any that is set up already."""

    def is_wanted(name: str) -> bool:
        if name in asked or setup_of(name).is_installed(repo):
            return True
        return not asked and setup_of(name).is_found(repo)

    return [name for name in NAMES if name not in declined and is_wanted(name)]


def install(edits: Edits, names: Sequence[str], shared: bool) -> Installed:
    every = Installed([], [])
    for name in names:
        one = setup_of(name).install(edits, shared)
        every.files.extend(one.files)
        every.steps.extend(one.steps)
    return every


def uninstall(edits: Edits) -> list[str]:
    """Returns the files outside git that lose the bridge."""
    return [path for name in NAMES for path in setup_of(name).uninstall(edits)]


def back_up(edits: Edits) -> list[str]:
    """Copies the clients' files that are about to change."""
    copies = []
    for name in NAMES:
        for path in setup_of(name).files:
            data = edits.saved(path) if path in edits.written else None
            if data is not None:
                copies.append(backups.keep(edits.repo, name, path, data))
    return copies


def remember(repo: Repo, names: Sequence[str]) -> None:
    others = [name for name in NAMES if name not in (DEFAULT, *names)]
    set_up = [name for name in names if name != DEFAULT]
    left_out = [name for name in others if setup_of(name).is_found(repo)]
    set_local(repo, _WANTS_DEFAULT, None if DEFAULT in names else "false")
    set_local(repo, _LEFT_OUT, " ".join(left_out) or None)
    set_local(repo, CHOSEN_CLIENTS, " ".join(set_up) or None)


def forget(repo: Repo) -> None:
    for setting in (_WANTS_DEFAULT, _LEFT_OUT, CHOSEN_CLIENTS):
        set_local(repo, setting, None)


def _expected(repo: Repo) -> list[str]:
    """Those that init was to set up, and any that is set up."""
    names = (repo.config(CHOSEN_CLIENTS) or "").split()
    if repo.config(_WANTS_DEFAULT) != "false":
        names.append(DEFAULT)
    return [one for one in NAMES if one in names or setup_of(one).is_installed(repo)]


def faults(repo: Repo) -> list[Check]:
    expected = _expected(repo)
    return [fault for name in expected for fault in setup_of(name).faults(repo)]


def _not_set_up(repo: Repo, name: str) -> Iterator[Check]:
    title = CLIENTS[name].title
    if name == DEFAULT:
        yield Check("bridge", "ok", f"{title} was left out at init")
    elif name in (repo.config(_LEFT_OUT) or "").split():
        yield Check(title, "ok", "left out at init")
    elif setup_of(name).is_found(repo):
        fix = f"Run: {gates_command()} init --client {name}"
        yield Check(title, "warn", "it is used here, but does not call the bridge", fix)


def checks(repo: Repo) -> Iterator[Check]:
    expected = _expected(repo)
    for name in NAMES:
        if name in expected:
            yield from setup_of(name).checks(repo)
        else:
            yield from _not_set_up(repo, name)
    yield from proving.recent_crashes(repo)
