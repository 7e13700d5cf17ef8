"""Keeping reviews by subagents and headless reviews out of each other's way."""

from gates.clients.claude.reviews.reviewers import is_running
from gates.clients.registry import DEFAULT
from gates.review.dispatches import Dispatch, load
from gates.review.spec import ReviewerSpec


def can_be_a_subagent(spec: ReviewerSpec) -> bool:
    """A subagent runs in its session's client, on the model of its definition."""
    return not (spec.command or spec.model_from_policy) and spec.client in ("", DEFAULT)


def running_subagents(common_dir: str, rounds_id: str) -> list[Dispatch]:
    """Those that the calling agent has started on this change, and still waits for."""
    return [
        dispatch
        for dispatch in load(common_dir).values()
        if dispatch.rounds == rounds_id
        and dispatch.client_process
        and is_running(dispatch)
    ]
