"""The roster: every agent with its scope, model, turn limit and whether it can write."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from gates.clients.claude.agents.advice import ways_to_write
from gates.clients.claude.agents.files import FOLDER, PROJECT, USER, AgentFile, of_user
from gates.clients.claude.agents.rules import is_notes
from gates.system.terminal import print_table
from gates.system.text import some


def _entry(
    file: AgentFile, panel: Collection[str], project_names: Collection[str]
) -> dict[str, Any]:
    agent = file.definition
    ways = ways_to_write(file) if agent else []
    return {
        "name": agent.name if agent else file.stem,
        "path": file.path,
        "scope": file.scope,
        "loads": bool(agent),
        "reviewer": bool(agent and file.scope == PROJECT and agent.name in panel),
        "shadowed": bool(agent and file.scope == USER and agent.name in project_names),
        "model": agent and agent.model,
        "max_turns": agent and agent.max_turns,
        "can_write": bool(ways),
        "writes_through": ways,
    }


def _row(entry: dict[str, Any]) -> list[str]:
    note = (
        "not loaded"
        if not entry["loads"]
        else "shadowed"
        if entry["shadowed"]
        else entry["reviewer"] and "reviewer"
    )
    writes = (
        f"yes: {some(entry['writes_through'], 3)}"
        if entry["can_write"]
        else "no"
        if entry["loads"]
        else "-"
    )
    scope = f"{entry['scope']} ({note})" if note else entry["scope"]
    return [
        entry["name"],
        scope,
        entry["model"] or "-",
        str(entry["max_turns"] or "-"),
        writes,
        entry["path"],
    ]


def print_roster(
    files: Sequence[AgentFile], panel: Collection[str], with_users: bool, as_json: bool
) -> None:
    project_names = {
        file.definition.name
        for file in files
        if file.definition and file.path.startswith(FOLDER)
    }
    everyone = [*files, *(of_user() if with_users else ())]
    entries = [
        _entry(file, panel, project_names) for file in everyone if not is_notes(file)
    ]
    if as_json:
        print(json.dumps({"agents": entries}, indent=2))
    else:
        print_table(
            ("Agent", "Scope", "Model", "Turns", "Can write", "File"),
            map(_row, entries),
            {"no": "green"},
        )
