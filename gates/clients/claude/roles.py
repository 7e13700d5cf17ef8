"""The pipeline's roles: each runs as it is defined, only the orchestrator spawns, and worktrees do not pile up."""

import os

from gates.clients.calls import Answer, ask
from gates.clients.client import Payload
from gates.guard.answer import Refusal
from gates.repo.discovery import find_project
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.clients.claude.agents.definition import Definition

SKILL = ".claude/skills/gates-pipeline/SKILL.md"
ORCHESTRATOR = "gates-orchestrator"
LEAVES = (
    "gates-explorer",
    "gates-docs-researcher",
    "gates-implementer",
    "gates-test-triager",
    "gates-stuck",
)


def letters(name: object) -> str:
    """The client finds an agent whatever the case and separators that the caller used."""
    return "".join(filter(str.isalnum, str(name).lower()))


def _role(name: object) -> str | None:
    return next(
        (role for role in (ORCHESTRATOR, *LEAVES) if letters(role) == letters(name)),
        None,
    )


def _installed(cwd: str) -> tuple[str, str] | None:
    """The checkout that has the pipeline, and the git common directory. A worktree may predate the pipeline."""
    top, common_dir = find_project(cwd) or ("", "")
    homes = (top, os.path.dirname(common_dir)) if top else ()
    return next(
        (
            (home, common_dir)
            for home in homes
            if os.path.exists(os.path.join(home, SKILL))
        ),
        None,
    )


def _other_worktrees(common_dir: str, home: str) -> list[str]:
    """Linked worktrees that still exist, but for the one that the session was started in."""
    folder, found = os.path.join(common_dir, "worktrees"), []
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        try:
            with open(os.path.join(folder, name, "gitdir"), "rb") as pointer:
                entry = os.path.join(
                    folder, name, os.fsdecode(pointer.read()).rstrip("\r\n")
                )
        except OSError:
            continue
        if os.path.exists(entry):
            found.append(os.path.dirname(os.path.realpath(entry)))
    return [top for top in found if top != home]


def worktree_question(cwd: str) -> str | None:
    """What to ask a person before one more worktree is made; None for the first."""
    if not (project := _installed(cwd)):
        return None
    started = find_project(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    if not (others := _other_worktrees(project[1], started[0] if started else "")):
        return None
    from gates.system.text import some

    return (
        f"This would add a worktree beside {some(others, 3)}. Each one has to be merged and removed later. "
        "Allow it only for writers that must commit side by side; otherwise run the tasks one after another."
    )


def _definition(home: str, role: str) -> "Definition | None":
    from gates.clients.claude.agents.files import in_work_tree, named

    files = named(in_work_tree(home), role)
    return files[-1].definition if files else None


def _held(role: str, home: str, tool_input: Payload) -> Payload | Refusal:
    """The call's `model` and `effort` beat the definition's, so they are left out where it sets its own."""
    from gates.clients.claude.models import FORCE, forced_model

    if (definition := _definition(home, role)) is None:
        return tool_input
    forced = forced_model()
    if (
        forced
        and definition.model not in (None, "inherit")
        and str(definition.model) not in forced
    ):
        why = f"{FORCE} would run it on another model than its definition names. Ask a person to unset that."
        return Refusal(
            "role-model", f"gates refused to start {role} [role-model]: {why}"
        )
    defined = {"model": definition.model, "effort": definition.effort}
    return {key: value for key, value in tool_input.items() if defined.get(key) is None}


def handle(payload: Payload) -> Answer | None:
    tool_input = payload.get("tool_input")
    if not isinstance(tool_input, dict) or not (project := _installed(payload["cwd"])):
        return None
    entering = payload.get("tool_name") == "EnterWorktree"
    if not entering and (caller := _role(payload.get("agent_type"))) in LEAVES:
        why = "only gates-orchestrator may spawn. Do the work yourself, or report what you need and stop."
        return Refusal(
            "leaf-spawn", f"gates refused a spawn by {caller} [leaf-spawn]: {why}"
        )
    output: Payload = {}
    role = _role(tool_input.get("subagent_type"))
    if role and (held := _held(role, project[0], tool_input)) != tool_input:
        if isinstance(held, Refusal):
            return held
        output["updatedInput"] = held
    makes_worktree = (
        not tool_input.get("path")
        if entering
        else tool_input.get("isolation") == "worktree"
    )
    if makes_worktree and (question := worktree_question(payload["cwd"])):
        output |= ask(question)["hookSpecificOutput"]
    return (
        {"hookSpecificOutput": {"hookEventName": "PreToolUse", **output}}
        if output
        else None
    )
