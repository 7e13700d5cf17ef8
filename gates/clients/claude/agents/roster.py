"""The roster: every agent with its scope, model, turn limit and ways to write."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gates.clients.claude.agents.advice import ways_to_write
from gates.clients.claude.agents.files import FOLDER, PROJECT, USER, AgentFile, of_user
from gates.clients.claude.agents.rules import is_note
from gates.system.text import some


class Member(NamedTuple):
    name: str
    path: str
    scope: str
    loads: bool = False
    reviewer: bool = False
    shadowed: bool = False  # a user's agent that one of the project hides
    model: str | None = None
    max_turns: int | None = None
    can_write: bool = False
    writes_through: Sequence[str] = ()

    def _scope_with_remark(self) -> str:
        if not self.loads:
            return f"{self.scope} (not loaded)"
        if self.shadowed:
            return f"{self.scope} (shadowed)"
        if self.reviewer:
            return f"{self.scope} (reviewer)"
        return self.scope

    def _writes(self) -> str:
        if self.can_write:
            return f"yes: {some(self.writes_through, 3)}"
        return "no" if self.loads else "-"

    def row(self) -> list[str]:
        return [
            self.name,
            self._scope_with_remark(),
            self.model or "-",
            str(self.max_turns or "-"),
            self._writes(),
            self.path,
        ]


def _member(
    file: AgentFile, panel: Collection[str], in_project: Collection[str]
) -> Member:
    agent = file.definition
    if not agent:
        return Member(file.stem, file.path, file.scope)
    ways = ways_to_write(agent, file.scope)
    return Member(
        agent.name,
        file.path,
        file.scope,
        loads=True,
        reviewer=file.scope == PROJECT and agent.name in panel,
        shadowed=file.scope == USER and agent.name in in_project,
        model=agent.model,
        max_turns=agent.max_turns,
        can_write=bool(ways),
        writes_through=ways,
    )


def members(
    files: Sequence[AgentFile], panel: Collection[str], with_users: bool
) -> list[Member]:
    in_project = {
        file.definition.name
        for file in files
        if file.definition and file.path.startswith(FOLDER)
    }
    everyone = [*files, *of_user()] if with_users else files
    return [_member(file, panel, in_project) for file in everyone if not is_note(file)]
