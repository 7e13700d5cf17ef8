"""A packet: one version of a change, and the prompt for each of its reviewers."""

import os
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from gates.change.change import Change
from gates.repo.git import Repo
from gates.review import dispatches, state, typed_state
from gates.review.dispatches import Dispatch
from gates.review.rounds import CommandLine, Version
from gates.review.spec import ReviewerSpec
from gates.review.workfolder import remove_work_folder, write_work_file
from gates.trust.record import Finding

_MOST_KEPT = 5


class Pinned(NamedTuple):
    """A subject, kept to record a review of it after the index has moved on."""

    change: Change
    base: str | None
    amend: bool
    branch: str | None


class ForReviewer(NamedTuple):
    spec: ReviewerSpec
    prompt: str
    answers_before: int  # how many it had given when the prompt was written
    earlier: tuple[Finding, ...]  # its own. It must answer the open ones.


class Packet(NamedTuple):
    id: str
    rounds: str  # their id
    run: str  # names the command that prepared it
    pinned: Pinned
    version: Version
    head: str | None
    reviewers: dict[str, ForReviewer]
    file_digests: dict[str, str]  # by name in the work folder
    edited: tuple[str, ...]  # the change's paths that are different on disk
    timeout: int
    commands: CommandLine
    # For the records.
    brief: str | None
    task: dict[str, Any] | None
    probe: dict[str, Any]
    answers: tuple[str, ...]

    @property
    def is_for_branch(self) -> bool:
        return self.pinned.branch is not None

    def new_dispatch(self, top: str, reviewer: str) -> Dispatch:
        dispatch = Dispatch()
        dispatch.top = top
        dispatch.packet = self.id
        dispatch.rounds = self.rounds
        dispatch.reviewer = reviewer
        dispatch.answers_before = self.reviewers[reviewer].answers_before
        dispatch.report_command = self.commands.line("report")
        dispatch.time = time.time()
        dispatch.timeout = self.timeout
        return dispatch


def _file(common_dir: str, top: str, packet_id: str) -> str:
    return state.of_worktree(common_dir, top, "packets", f"{packet_id}.json")


def load_packet(common_dir: str, top: str, packet_id: str) -> Packet | None:
    return typed_state.load(Packet, _file(common_dir, top, packet_id))


def ready_packet(repo: Repo) -> Packet | None:
    """The work tree's latest."""
    ready = state.load_ready(repo.common_dir, repo.top)
    return load_packet(repo.common_dir, repo.top, ready.packet) if ready else None


def withdraw_packet(repo: Repo) -> None:
    state.remove(state.ready_file(repo.common_dir, repo.top))


def _prune(repo: Repo) -> None:
    known = dispatches.load(repo.common_dir).values()
    in_use = {dispatch.packet for dispatch in known if not dispatch.end}
    files = state.files_in(state.of_worktree(repo.common_dir, repo.top, "packets"))
    oldest_first = sorted(files, key=os.path.getmtime)
    ids = [os.path.basename(file).removesuffix(".json") for file in oldest_first]
    spare = [packet_id for packet_id in ids if packet_id not in in_use]
    for old in spare[:-_MOST_KEPT]:
        state.remove(_file(repo.common_dir, repo.top, old))
        remove_work_folder(repo.top, old)


def make_ready(
    repo: Repo, packet: Packet, files: Mapping[str, str], panel: tuple[str, ...]
) -> None:
    """Call it under `lock_rounds`. `files` are those that its prompts point to."""
    # The packet comes first, since its files are cleared away with it.
    state.save(_file(repo.common_dir, repo.top, packet.id), packet)
    for name, text in files.items():
        write_work_file(repo.top, name, text.encode())
    state.save_ready(repo.common_dir, repo.top, packet.id, [*panel, *packet.reviewers])
    _prune(repo)
