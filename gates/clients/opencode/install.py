"""The plugin that calls the bridge, in .opencode/plugins."""

from pathlib import Path

from gates.clients.hook_entries import BRIDGE
from gates.clients.installing import FileSetup
from gates.clients.opencode import PLUGIN, USER_PLUGIN
from gates.system.errors import UsageError

_TEMPLATE = Path(__file__).with_name("gates.js")
_OPENING = "// Written by `gates init`"


class OpenCodeSetup(FileSetup):
    path = PLUGIN
    user_path = USER_PLUGIN
    folders = ("~/.config/opencode", ".opencode")

    def _plugin(self) -> str:
        return _TEMPLATE.read_text("utf-8").replace("@COMMAND@", self.command)

    def with_bridge(self, text: str | None) -> str:
        if text and not text.startswith(_OPENING):
            raise UsageError(f"{self.path} is there already, and is not gates' own.")
        return self._plugin()

    def without_bridge(self, text: str | None) -> str | None:
        is_ours = text and text.startswith(_OPENING) and BRIDGE in text
        return None if is_ours else text

    def live_commands(self, text: str) -> list[str]:
        """OpenCode silently skips a broken plugin, so only our exact text counts."""
        return [self.command] if text == self._plugin() else []


SETUP = OpenCodeSetup("opencode")
