"""Starting a review: the checks before a reviewer may run, and the call that gates makes in place of the author's."""

import os
import time

from gates.bridge.answer import Answer, Payload, Refusal
from gates.core.change import REVIEWS
from gates.core.errors import Refused
from gates.core.text import plain, plain_lines, some
from gates.repo import trees
from gates.repo.git import GitError, Repo
from gates.repo.index import staged_tree
from gates.review import cases, dispatches, rounds, state
from gates.review.definitions import differs_on_disk, edited_since
from gates.review.models import FORCE, PARENTS, forced_model
from gates.review.state import Json
from gates.review.workfolder import WORK_FOLDER

_SECONDS_TO_START = 2
_TRANSCRIPT_TAIL = 4 << 20


def _current_tree(repo: Repo, packet: Json) -> str | None:
    """None when the packet's change is over: committed, parked, or left on another branch."""
    head = trees.read_commit(repo, "HEAD")
    if packet["subject"]["branch"] is not None:  # Each record moves HEAD.
        return packet["tree"] if head and trees.tree_without(repo, head.tree, REVIEWS) == packet["tree"] else None
    if (head.id if head else None) != packet["head"]:
        return None
    tree = trees.tree_without(repo, staged_tree(repo), REVIEWS)
    return None if tree == packet["base_tree"] else tree


def _is_running(payload: Payload, dispatch: Json) -> bool:
    """A background reviewer that runs out of turns sends no event, but the parent's transcript notes its end."""
    age = time.time() - dispatch["time"]
    if age > (dispatch["timeout"] if dispatch.get("started") else _SECONDS_TO_START):
        return False
    if (dispatch["session"], dispatch["client"]) != (payload.get("session_id"), os.environ.get("CLAUDE_PID")):
        return False
    try:
        with open(str(payload.get("transcript_path")), "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
            return f"<task-id>{dispatch.get('agent')}</task-id>".encode() not in file.read()
    except OSError:
        return True


def _is_intact(top: str, name: str, digest: str) -> bool:
    try:
        with open(os.path.join(top, WORK_FOLDER, name), "rb") as file:
            return state.digest(file.read().decode(errors="replace")) == digest
    except OSError:
        return False


def _check_reviewer(repo: Repo, payload: Payload, packet: Json, name: str) -> None:
    gates, flags = packet["gates"], packet["flags"]
    rounds.require_open(repo, packet, name)
    seat = packet["reviewers"][name]
    if seat["command"]:
        raise Refused(f"The policy runs {name} as a command, not as a subagent. Run: {gates} review{flags}")
    folders = [payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR") or repo.top]
    if differs_on_disk(repo.top, name, seat["definition"], folders):
        raise Refused(
            f"The definition of {name} in .claude/agents is not the base's, and a change cannot choose its reviewer. "
            f"Undo that edit, or have the base's definition review it with: {gates} review{flags}"
        )
    if not all(_is_intact(repo.top, *file) for file in packet["files"].items()):
        raise Refused(f"Part of the packet in {WORK_FOLDER}/ is gone or changed. First run: {gates} prepare{flags}")
    if edited := edited_since(repo, packet["after"], packet["paths"]):
        keep = "Stage" if packet["subject"]["branch"] is None else "Commit"
        raise Refused(
            f"The reviewer would read edits that are not part of the change, in {some(edited)}. {keep} them and run "
            f"`{gates} prepare{flags}` again, or review the change without them: {gates} review{flags}"
        )


def _model(payload: Payload, declared: str) -> str:
    if (forced := forced_model()) is None:
        return declared
    return f"{plain(str(payload.get('model', forced))) if forced == PARENTS else forced} (forced by {FORCE})"


def _require_idle(payload: Payload, packet: Json, name: str, known: dict[str, Json]) -> None:
    """Otherwise the author could race two, and commit on whichever approves first."""
    for each in known.values():
        if (each["case"], each["reviewer"]) == (packet["case"], name) and not each.get("end"):
            if _is_running(payload, each):
                raise Refused(f"{name} is still reviewing. Wait for it, then run: {each['report']}")
            each.update(end=dispatches.GONE, problem="it ended without a report")


def _register(repo: Repo, payload: Payload, packet: Json, name: str, prompt: str) -> None:
    with dispatches.Editing(repo.common_dir) as known:
        _require_idle(payload, packet, name, known)
    rounds.require_answering(repo, packet, name)
    with dispatches.Editing(repo.common_dir) as known:
        known[str(payload.get("tool_use_id"))] = dispatches.new(repo.top, packet, name) | {
            "session": payload.get("session_id"),
            "spawner": payload.get("agent_id"),
            "client": os.environ.get("CLAUDE_PID"),
            "model": _model(payload, packet["reviewers"][name]["model"]),
            "prompt": state.digest(prompt),
        }


def start(payload: Payload, packet: Json, name: str) -> Answer | None:
    """None when this is no review."""
    try:
        with Repo(payload["cwd"]) as repo:
            if (tree := _current_tree(repo, packet)) is None:
                return None
            if tree != packet["tree"]:
                raise Refused(f"The change has moved on. First run: {packet['gates']} prepare{packet['flags']}")
            _check_reviewer(repo, payload, packet, name)
            prompt = f"{packet['reviewers'][name]['prompt']}\nThe top of the project is {plain(repo.top)}"
            with cases.lock(repo):
                _register(repo, payload, packet, name, prompt)
    except (Refused, GitError) as error:
        return Refusal("review-dispatch", plain_lines(str(error)))
    # With no model, effort, name or isolation, the definition decides, and the author has nothing to address it by.
    call: Json = {"subagent_type": name, "description": f"gates review by {name}", "prompt": prompt}
    if isinstance(background := payload["tool_input"].get("run_in_background"), bool):
        call["run_in_background"] = background
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": call}}
