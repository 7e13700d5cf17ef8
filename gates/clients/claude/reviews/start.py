"""Starting a review: the checks first, then the call that replaces the author's."""

import os

from gates.clients.calls import Answer
from gates.clients.claude.models import FORCE, PARENTS, forced_model
from gates.clients.claude.reviews.reviewers import client_process, is_running
from gates.clients.claude.reviews.wording import DISK_ADVICE
from gates.clients.client import Payload
from gates.clients.spawning import can_be_a_subagent
from gates.clients.subagents import differs_on_disk
from gates.guard.answer import Refusal
from gates.repo import trees
from gates.repo.git import GitError, Repo
from gates.repo.index import staged_tree, unstaged_paths
from gates.repo.trees import REVIEWS
from gates.review import dispatches, obstacles, state
from gates.review.packet import Packet, ready_packet
from gates.review.rounds import lock_rounds
from gates.review.workfolder import WORK_FOLDER
from gates.system.errors import Refused
from gates.system.locks import is_locked
from gates.system.text import plain, plain_lines, some


def _current_tree(repo: Repo, packet: Packet) -> str | None:
    """None when the packet's change is over: committed, parked, or left behind."""
    head = trees.read_commit(repo, "HEAD")
    if packet.is_for_branch:  # Each record moves HEAD.
        tree = trees.tree_without(repo, head.tree, REVIEWS) if head else None
        return tree if tree == packet.version.tree else None
    if (head.id if head else None) != packet.head:
        return None
    staged = trees.tree_without(repo, staged_tree(repo), REVIEWS)
    if staged == packet.version.tree:
        return staged
    is_parked = head and staged == trees.tree_without(repo, head.tree, REVIEWS)
    return None if is_parked or staged == packet.version.base_tree else staged


def _is_intact(top: str, name: str, digest: str) -> bool:
    try:
        with open(os.path.join(top, WORK_FOLDER, name), "rb") as file:
            return state.digest(file.read().decode(errors="replace")) == digest
    except OSError:
        return False


def _check_definition(repo: Repo, payload: Payload, packet: Packet, name: str) -> None:
    spec, review = packet.reviewers[name].spec, packet.commands.line("review")
    if not can_be_a_subagent(spec):
        raise Refused(
            f"The policy chooses how {name} runs, so it is no subagent. Run: {review}"
        )
    folders = [payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR") or repo.top]
    if differs_on_disk(repo.top, name, spec.definition, folders):
        raise Refused(
            f"The definition of {name} in .claude/agents is not the base's, and a "
            "change cannot choose its reviewer. Undo that edit, or have the base's "
            f"definition review it with: {review}"
        )


def _check_disk(repo: Repo, packet: Packet) -> None:
    prepare, review = packet.commands.line("prepare"), packet.commands.line("review")
    if not all(_is_intact(repo.top, *file) for file in packet.file_digests.items()):
        raise Refused(
            f"Part of the packet in {WORK_FOLDER}/ is gone or changed. "
            f"First run: {prepare}"
        )
    change = packet.pinned.change
    paths = {file.path for file in change.files}
    if edited := sorted(paths.intersection(unstaged_paths(repo, change.after))):
        keep = "Commit" if packet.is_for_branch else "Stage"
        raise Refused(
            "The reviewer would read edits that are not part of the change, in "
            f"{some(edited)}. {keep} them and run `{prepare}` again, or review the "
            f"change without them: {review}"
        )


def _require_no_headless_review(repo: Repo, packet: Packet) -> None:
    if is_locked(state.headless_folder(repo.common_dir, repo.top)):
        raise Refused(
            "`gates review` is still reviewing. "
            f"Wait for it, then run: {packet.commands.line('report')}"
        )


def _require_idle(repo: Repo, payload: Payload, packet: Packet, name: str) -> None:
    with dispatches.Editing(repo.common_dir) as known:
        for call, other in known.items():
            if call == payload.get("tool_use_id") and not other.started:
                continue  # A bridge that is registered twice gets each event twice.
            if other.end or (other.rounds, other.reviewer) != (packet.rounds, name):
                continue
            if other.session == payload.get("session_id") and is_running(other):
                raise Refused(other.still_reviewing())
            other.finish(dispatches.GONE, dispatches.NO_REPORT)


def _model(payload: Payload, declared: str | None) -> str | None:
    forced = forced_model()
    if forced is None:
        return declared
    if forced == PARENTS:
        forced = plain(str(payload.get("model", forced)))
    return f"{forced} (forced by {FORCE})"


def _register(
    repo: Repo, payload: Payload, packet: Packet, name: str, prompt: str
) -> None:
    dispatch = packet.new_dispatch(repo.top, name)
    dispatch.session = str(payload.get("session_id"))
    dispatch.client_process = client_process()
    dispatch.transcript = str(payload.get("transcript_path"))
    dispatch.spawner = payload.get("agent_id")
    dispatch.model = _model(payload, packet.reviewers[name].spec.model)
    dispatch.prompt_digest = state.digest(prompt)
    with dispatches.Editing(repo.common_dir) as known:
        known[str(payload.get("tool_use_id"))] = dispatch


def _admit(repo: Repo, payload: Payload, name: str) -> str | None:
    """Returns the reviewer's prompt, or None when this is no review."""
    packet = ready_packet(repo)
    tree = _current_tree(repo, packet) if packet else None
    if packet is None or tree is None:
        return None
    if tree != packet.version.tree:
        prepare = packet.commands.line("prepare")
        raise Refused(f"The change has moved on. First run: {prepare}")
    _require_no_headless_review(repo, packet)
    with lock_rounds(repo):
        rounds = obstacles.rounds_of(repo, packet)
        obstacles.require_open(rounds, packet, name)
        _check_definition(repo, payload, packet, name)
        _check_disk(repo, packet)
        _require_idle(repo, payload, packet, name)
        if stop := obstacles.never_answered(repo, rounds, name):
            raise obstacles.refusal(rounds, stop)
        where = f"The top of the project is {plain(repo.top)}"
        prompt = f"{packet.reviewers[name].prompt}\n{where}"
        _register(repo, payload, packet, name, prompt)
    return prompt


def start(payload: Payload, name: str) -> Answer | None:
    """None when this is no review."""
    try:
        with Repo(payload["cwd"]) as repo:
            prompt = _admit(repo, payload, name)
    except (Refused, GitError) as error:
        return Refusal("review-dispatch", plain_lines(str(error)))
    except OSError as error:  # To let it run would cost a review that goes unrecorded.
        reason = f"gates cannot start this review: {error}. {DISK_ADVICE}."
        return Refusal("review-dispatch", plain(reason))
    if prompt is None:
        return None
    # With no model, effort, name or isolation, the definition decides, and the author
    # has nothing to address it by.
    call: Payload = {
        "subagent_type": name,
        "description": f"gates review by {name}",
        "prompt": prompt,
    }
    background = payload["tool_input"].get("run_in_background")
    if isinstance(background, bool):
        call["run_in_background"] = background
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": call}}
