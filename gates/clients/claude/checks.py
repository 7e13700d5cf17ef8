"""The quick checks that Claude Code's settings run the bridge."""

from collections.abc import Iterator

from gates.clients.bridge import EVENTS
from gates.clients.claude import settings_file
from gates.clients.claude.settings_file import Registration, Settings
from gates.hooks.checks import Check, switches
from gates.repo.git import Repo
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import some


def _missed(found: list[Registration]) -> Iterator[str]:
    for event, matcher in EVENTS.items():
        here = [registration for registration in found if registration.event == event]
        if matcher is None:
            yield from (
                ()
                if any(registration.fires_for("") for registration in here)
                else [event]
            )
        else:
            yield from (
                f"{event}({tool})"
                for tool in matcher.split("|")
                if not any(r.fires_for(tool) for r in here)
            )


def _settings_faults(
    files: dict[str, Settings], found: list[Registration]
) -> Iterator[Check]:
    strongest = next(
        (path for path in reversed(files) if "disableAllHooks" in files[path]), None
    )
    if strongest and files[strongest]["disableAllHooks"]:
        yield Check(
            "bridge",
            "fail",
            f"disableAllHooks is set in {strongest}",
            "Remove that line.",
        )
    for path, settings in files.items():
        for name in switches(settings.get("env", {})):
            yield Check(
                "Claude settings",
                "fail",
                f"`env` in {path} sets {name}, which turns a gate off",
                "Remove it.",
            )
    if missed := list(_missed(found)):
        detail = f"a missing or malformed entry, a matcher, `if` or `async` keeps it from {some(missed)}"
        yield Check("bridge", "fail", detail, f"Run: {gates_command()} init")


def claude_settings(repo: Repo) -> tuple[list[Check], dict[str, Settings]]:
    """The faults, and the files that Claude Code would load, weakest first."""
    files, dropped = {}, []
    for path in settings_file.paths(repo):
        try:
            files[path] = settings_file.load(path)
        except Refused as error:
            dropped.append(str(error))
    found = [
        entry
        for settings in files.values()
        for entry in settings_file.registrations(settings)
    ]
    faults = [
        Check("Claude settings", "warn" if found else "fail", error, "Mend that file.")
        for error in dropped
    ]
    return [*faults, *(_settings_faults(files, found) if found else ())], files
