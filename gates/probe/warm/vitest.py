"""Vitest, as one instance for each workspace. It needs Vitest 3 or later."""

import contextlib
import os
import shutil
from typing import Any

from gates.probe.result import Outcome
from gates.probe.warm.runner import INSIDE, Assignment, WarmRunner
from gates.probe.workspace import Files, Workspace
from gates.system.servers import Server

_LAUNCHERS = {"npx", "pnpm", "yarn", "npm", "exec", "--"}


class WarmVitest(WarmRunner):
    def _new_server(self, workspace: Workspace) -> Server:
        argv = self.argv
        place = [os.path.basename(word) for word in argv].index("vitest")
        if not _LAUNCHERS.issuperset(argv[:place]):
            raise ValueError("Something else starts Vitest, and may change its ways.")
        script = os.path.join(workspace.folder, "node_modules", ".gates-vitest.mjs")
        shutil.copyfile(os.path.join(INSIDE, "vitest_server.mjs"), script)
        command = ["node", script, *argv[place + 1 :]]
        return Server(command, workspace.folder, workspace.env)

    def _ask(
        self, workspace: Workspace, files: Files, timeout: float, run: bool = True
    ) -> Any:
        """None if there is no answer."""
        try:
            server = self._servers.pop(workspace, None) or self._new_server(workspace)
            with workspace.holding(files):
                reply = server.ask({"edited": list(files), "run": run}, timeout)
        except TimeoutError:
            raise
        except (OSError, ValueError, EOFError):
            return None
        self._servers[workspace] = server
        return reply

    def get_ready(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> None:
        with contextlib.suppress(TimeoutError):
            self._ask(workspace, {}, timeout, run=False)

    def first_run(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> bool:
        reply = self._ask(workspace, {}, timeout)
        return bool(reply and reply["ok"] and reply["passed"])

    def run(self, workspace: Workspace, files: Files, timeout: float) -> Outcome | None:
        if workspace.adds_or_removes(files):
            return None  # Vite remembers where it found each import.
        reply = self._ask(workspace, files, timeout)
        if reply is None:
            return None
        if reply["unloadable"]:
            return Outcome.UNKNOWN
        return Outcome.SURVIVED if reply["ok"] else Outcome.CAUGHT
