"""Starting a review: the checks before a reviewer may run, and the call that gates makes in place of the author's."""

import os

from gates.change.change import REVIEWS
from gates.clients.claude.definitions import differs_on_disk
from gates.clients.claude.models import FORCE, PARENTS, forced_model
from gates.clients.claude.reply import Answer, Payload
from gates.clients.claude.reviews import DISK_ADVICE
from gates.guard.answer import Refusal
from gates.repo import trees
from gates.repo.git import GitError, Repo
from gates.repo.index import staged_tree, unstaged_paths
from gates.review import cases, dispatches, rounds, state
from gates.review.state import Json
from gates.review.workfolder import WORK_FOLDER
from gates.system.errors import Refused
from gates.system.text import plain, plain_lines, some


def _current_tree(repo: Repo, packet: Json) -> str | None:
    """None when the packet's change is over: committed, parked, or left on another branch."""
    head = trees.read_commit(repo, "HEAD")
    if packet["subject"]["branch"] is not None:  # Each record moves HEAD.
        return (
            packet["tree"]
            if head and trees.tree_without(repo, head.tree, REVIEWS) == packet["tree"]
            else None
        )
    if (head.id if head else None) != packet["head"]:
        return None
    tree = trees.tree_without(repo, staged_tree(repo), REVIEWS)
    return None if tree == packet["base_tree"] else tree


def _is_intact(top: str, name: str, digest: str) -> bool:
    try:
        with open(os.path.join(top, WORK_FOLDER, name), "rb") as file:
            return state.digest(file.read().decode(errors="replace")) == digest
    except OSError:
        return False


def _check_reviewer(repo: Repo, payload: Payload, packet: Json, name: str) -> None:
    prepare, review = (
        rounds.command(packet, "prepare"),
        rounds.command(packet, "review"),
    )
    seat = packet["reviewers"][name]
    if seat["command"]:
        raise Refused(
            f"The policy runs {name} as a command, not as a subagent. Run: {review}"
        )
    folders = [payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR") or repo.top]
    if differs_on_disk(repo.top, name, seat["definition"], folders):
        raise Refused(
            f"The definition of {name} in .claude/agents is not the base's, and a change cannot choose its reviewer. "
            f"Undo that edit, or have the base's definition review it with: {review}"
        )
    if not all(_is_intact(repo.top, *file) for file in packet["files"].items()):
        raise Refused(
            f"Part of the packet in {WORK_FOLDER}/ is gone or changed. First run: {prepare}"
        )
    if edited := sorted(
        set(packet["paths"]).intersection(unstaged_paths(repo, packet["after"]))
    ):
        keep = "Stage" if packet["subject"]["branch"] is None else "Commit"
        raise Refused(
            f"The reviewer would read edits that are not part of the change, in {some(edited)}. {keep} them and run "
            f"`{prepare}` again, or review the change without them: {review}"
        )


def _model(payload: Payload, declared: str) -> str:
    if (forced := forced_model()) is None:
        return declared
    return f"{plain(str(payload.get('model', forced))) if forced == PARENTS else forced} (forced by {FORCE})"


def _require_idle(repo: Repo, payload: Payload, packet: Json, name: str) -> None:
    if state.is_locked(state.headless_folder(repo.common_dir, repo.top)):
        raise Refused(
            f"`gates review` is still reviewing. Wait for it, then run: {rounds.command(packet, 'report')}"
        )
    with dispatches.Editing(repo.common_dir) as known:
        for each in known.values():
            if (each["case"], each["reviewer"]) == (
                packet["case"],
                name,
            ) and not each.get("end"):
                if each["session"] == payload.get(
                    "session_id"
                ) and dispatches.is_running(each):
                    raise Refused(dispatches.still_reviewing(each))
                each.update(end=dispatches.GONE, problem=dispatches.NO_REPORT)


def _register(
    repo: Repo, payload: Payload, packet: Json, name: str, prompt: str
) -> None:
    with dispatches.Editing(repo.common_dir) as known:
        known[str(payload.get("tool_use_id"))] = dispatches.new(
            repo.top, packet, name
        ) | {
            "session": payload.get("session_id"),
            "transcript": str(payload.get("transcript_path")),
            "spawner": payload.get("agent_id"),
            "model": _model(payload, packet["reviewers"][name]["model"]),
            "prompt": state.digest(prompt),
        }


def _admit(repo: Repo, payload: Payload, packet: Json, name: str) -> str:
    """Returns the reviewer's prompt."""
    with cases.lock(repo):
        case = rounds.case_of(repo, packet)
        rounds.require_open(case, packet, name)
        _check_reviewer(repo, payload, packet, name)
        _require_idle(repo, payload, packet, name)
        if stop := rounds.never_answered(repo, case, name):
            raise rounds.refusal(case, stop)
        prompt = f"{packet['reviewers'][name]['prompt']}\nThe top of the project is {plain(repo.top)}"
        _register(repo, payload, packet, name, prompt)
    return prompt


def start(payload: Payload, packet: Json, name: str) -> Answer | None:
    """None when this is no review."""
    try:
        with Repo(payload["cwd"]) as repo:
            if (tree := _current_tree(repo, packet)) is None:
                return None
            if tree != packet["tree"]:
                raise Refused(
                    f"The change has moved on. First run: {rounds.command(packet, 'prepare')}"
                )
            prompt = _admit(repo, payload, packet, name)
    except (Refused, GitError) as error:
        return Refusal("review-dispatch", plain_lines(str(error)))
    except (
        OSError
    ) as error:  # Letting it run would cost a review that cannot be recorded.
        return Refusal(
            "review-dispatch",
            plain(f"gates cannot start this review: {error}. {DISK_ADVICE}."),
        )
    # With no model, effort, name or isolation, the definition decides, and the author has nothing to address it by.
    call: Json = {
        "subagent_type": name,
        "description": f"gates review by {name}",
        "prompt": prompt,
    }
    if isinstance(background := payload["tool_input"].get("run_in_background"), bool):
        call["run_in_background"] = background
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": call}}
