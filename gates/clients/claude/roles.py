"""The pipeline's roles: each runs as it is defined, and only the orchestrator spawns.

A person is asked before worktrees pile up.
"""

import os

from gates.clients.calls import Answer, ask
from gates.clients.claude.models import FORCE, PARENTS, forced_model
from gates.clients.client import Payload
from gates.guard.answer import Refusal
from gates.guard.places import linked_worktrees
from gates.repo.discovery import find_project
from gates.system.text import some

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
    """The client finds an agent whatever case and separators the caller used."""
    return "".join(filter(str.isalnum, str(name).lower()))


def _role(name: object) -> str | None:
    roles = {letters(role): role for role in (ORCHESTRATOR, *LEAVES)}
    return roles.get(letters(name))


def _checkout_with_pipeline(cwd: str) -> str | None:
    """This one, or else the main one: a worktree may predate the pipeline."""
    project = find_project(cwd)
    if project is None:
        return None
    top, common_dir = project
    for checkout in (top, os.path.dirname(common_dir)):
        if os.path.exists(os.path.join(checkout, SKILL)):
            return checkout
    return None


def worktree_question(cwd: str) -> str | None:
    """What to ask a person before one more worktree is made; None for the first."""
    project = find_project(cwd)
    if not project or not _checkout_with_pipeline(cwd):
        return None
    started_in = find_project(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    own_top = started_in[0] if started_in else None
    _, common_dir = project
    others = [top for top in linked_worktrees(common_dir) if top != own_top]
    if not others:
        return None
    return (
        f"This would add a worktree beside {some(others, 3)}. Each one has to be "
        "merged and removed later. Allow it only for writers that must commit side by "
        "side; otherwise run the tasks one after another."
    )


def _as_defined(role: str, checkout: str, call: Payload) -> Payload | Refusal:
    """A call's `model` and `effort` beat the definition's, so they are left out."""
    from gates.clients.claude.agents.files import in_work_tree, named

    files = named(in_work_tree(checkout), role)
    definition = files[-1].definition if files else None
    if definition is None:
        return call
    forced, model = forced_model(), definition.model
    if forced and model and model != PARENTS and model not in forced:
        return Refusal(
            "role-model",
            f"gates refused to start {role} [role-model]: {FORCE} would run it on "
            "another model than its definition names. Ask a person to unset that.",
        )
    defined = {"model": model, "effort": definition.effort}
    return {key: value for key, value in call.items() if defined.get(key) is None}


def _spawn(payload: Payload, call: Payload, checkout: str) -> Answer | None:
    caller = _role(payload.get("agent_type"))
    if caller in LEAVES:
        return Refusal(
            "leaf-spawn",
            f"gates refused a spawn by {caller} [leaf-spawn]: only {ORCHESTRATOR} may "
            "spawn. Do the work yourself, or report what you need and stop.",
        )
    role = _role(call.get("subagent_type"))
    allowed = _as_defined(role, checkout, call) if role else call
    if isinstance(allowed, Refusal):
        return allowed
    output: Payload = {}
    if allowed != call:
        output = {"hookEventName": "PreToolUse", "updatedInput": allowed}
    question = call.get("isolation") == "worktree" and worktree_question(payload["cwd"])
    if question:
        output |= ask(question)["hookSpecificOutput"]
    return {"hookSpecificOutput": output} if output else None


def handle(payload: Payload) -> Answer | None:
    call, checkout = payload.get("tool_input"), _checkout_with_pipeline(payload["cwd"])
    if not isinstance(call, dict) or not checkout:
        return None
    if payload.get("tool_name") != "EnterWorktree":
        return _spawn(payload, call, checkout)
    question = not call.get("path") and worktree_question(payload["cwd"])
    return ask(question) if question else None
