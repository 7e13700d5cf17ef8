"""The bridge in .gemini/settings.json."""

import os
from collections.abc import Iterator

from gates.clients import hook_entries
from gates.clients.gemini import SETTINGS, subfolders
from gates.clients.gemini.settings import HOOK_NAME, home, hook_items
from gates.clients.hook_entries import BRIDGE, Settings, table_in
from gates.clients.installing import Installed, JsonSetup, text_at
from gates.hooks.checks import Check
from gates.repo.edits import Edits
from gates.repo.git import Repo


def _runs_our_hook(settings: Settings) -> bool:
    config = table_in(settings, "hooksConfig")
    disabled = config.get("disabled")
    if isinstance(disabled, list) and (
        HOOK_NAME in disabled or BRIDGE in str(disabled)
    ):
        return False
    return config.get("enabled") is not False


def what_must_stay(text: str) -> list[object]:
    settings = hook_entries.parse_leniently(text, comments=True)
    switches = ["hooks are on"] if _runs_our_hook(settings) else []
    return [*hook_entries.ours(settings), *subfolders.entries(settings), *switches]


class GeminiSetup(JsonSetup):
    path = SETTINGS
    user_path = f"~/{SETTINGS}"
    folders = ("~/.gemini", ".gemini")
    allows_comments = True
    trust_step = (
        "Gemini's shell switches git hooks off, so only the bridge gates its commits "
        "and pushes.\nIt loads the bridge once you trust this folder."
    )

    def items(self) -> dict[str, Settings]:
        return hook_items(self.command)

    def _texts(self, repo: Repo) -> list[str]:
        """The entry for subfolders does not show that this clone is set up."""
        return [subfolders.without_command(text) for text in super()._texts(repo)]

    def install(self, edits: Edits, shared: bool) -> Installed:
        files, steps = super().install(edits, shared)
        return Installed(files + subfolders.install(edits), steps)

    def uninstall(self, edits: Edits) -> list[str]:
        return super().uninstall(edits) + subfolders.uninstall(edits)

    def faults(self, repo: Repo) -> list[Check]:
        found = super().faults(repo)
        if subfolders.are_ungated(repo):
            detail = "started in a subfolder, it commits and pushes past the gates"
            can_edit = subfolders.can_be_edited()
            fix = f"Run: {self.init_command}" if can_edit else subfolders.by_hand()
            found.append(Check(self.client.title, "warn", detail, fix))
        return found

    def switched_off(self, repo: Repo) -> Iterator[str]:
        for folder in (home(), repo.top):
            path = os.path.join(folder, SETTINGS)
            if not _runs_our_hook(self.parse_leniently(text_at(path))):
                yield f"hooksConfig in {path}"


SETUP = GeminiSetup("gemini")
