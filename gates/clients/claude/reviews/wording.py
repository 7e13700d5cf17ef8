"""What the agent and the user are told. It needs no git: the change may be gone."""

from gates.clients.client import Payload
from gates.review.dispatches import Dispatch

DISK_ADVICE = "Check the permissions and the free disk space, then try again"


def context(event: str, text: str) -> Payload:
    """Words for the agent that made the call."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def summary(ended: list[Dispatch]) -> str:
    """Each reviewer's last word, for the end of the agent's turn."""
    ran = [dispatch for dispatch in ended if dispatch.started or dispatch.outcome]
    latest = list({dispatch.reviewer: dispatch for dispatch in ran}.values())
    if not latest:
        return ""
    lines = ["gates review"]
    for dispatch in latest:
        nothing = f"{dispatch.reviewer}: nothing recorded: {dispatch.problem}"
        lines.append(dispatch.outcome or nothing)
    if any(dispatch.findings for dispatch in latest):
        from gates.clients.claude.reviews.faults import fault_lines

        lines += fault_lines(latest)
    if not all(dispatch.approved for dispatch in latest):
        lines.append(f"For all of it, and the next step: {latest[-1].report_command}")
    return "\n".join(lines)
