"""Freezing a packet: the pinned trees, and each missing reviewer's definition and prompt."""

import contextlib
import functools
import os
import shutil
from collections.abc import Sequence

from gates.change.change import in_reviews, signed_trees
from gates.clients.claude.agents.files import AgentFile, in_tree, named
from gates.clients.claude.agents.rules import reviewer_errors
from gates.clients.claude.definitions import as_text
from gates.probe import Result, describe
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.repo.trees import tree_of
from gates.review import diffs, dispatches, rounds, state
from gates.review.packet import Brief, Material, Writer
from gates.review.state import Json
from gates.review.subject import Subject, pin
from gates.review.workfolder import WORK_FOLDER, write_work_file
from gates.system.errors import Undecided
from gates.trust.lookup import has_policy

_MOST_KEPT = 5
_TURNS = 60


def _seat(name: str, files: Sequence[AgentFile], command: Sequence[str]) -> Json:
    if not command and (errors := reviewer_errors(name, files)):
        advice = "Definitions come from the base: commit a sound one, with a person's approval, or have a person review."
        raise Undecided("\n".join([f"{name} cannot review.", *errors, advice]))
    file = next(iter(named(files, name)), None)
    agent = file.definition if file else None
    return {
        "command": command,
        "definition": as_text(file.data) if file else "",
        "role": agent.prompt if agent else "",
        "model": agent.model if agent and not command else None,
        "effort": agent.effort if agent else None,
        "turns": (agent and agent.max_turns) or _TURNS,
    }


def seats(repo: Repo, subject: Subject, names: Sequence[str]) -> dict[str, Json]:
    """The base's definitions. The change's own count only at adoption, or for a reviewer that the base lacks.

    Neither lets a change pick its judge: adoption needs no review, and adding a reviewer needs a person.
    """
    base = (
        in_tree(repo, tree_of(repo, subject.base))
        if has_policy(repo, subject.base)
        else []
    )
    own = (
        in_tree(repo, subject.change.after)
        if not all(named(base, name) for name in names)
        else []
    )
    commands = subject.trust.policy.reviewer_commands
    return {
        name: _seat(name, base if named(base, name) else own, commands.get(name, ()))
        for name in names
    }


def _kind(repo: Repo, subject: Subject) -> str:
    if subject.branch is not None:
        return "branch"
    return (
        "commit"
        if subject.change.before == tree_of(repo, subject.change.base_commit)
        else "merge"
    )


def _left_out(repo: Repo, edited: list[str]) -> list[str]:
    """What a subagent would find on disk, and could take for part of the change: a test that was never staged."""
    untracked = repo.names(
        "ls-files",
        "-z",
        "--others",
        "--exclude-standard",
        "--directory",
        "--no-empty-directory",
    )
    return [path for path in sorted({*edited, *untracked}) if not in_reviews(path)]


def _since(repo: Repo, subject: Subject, before: str, after: str) -> list[diffs.Part]:
    """What changed after the reviewer's last answer; nothing when only the whole change can tell it."""
    change = subject.change
    if not (repo.read(before) and repo.read(after)):
        return []
    paths = {file.path for file in (*change.files, *trees.diff(repo, before, after))}
    upstream = (
        trees.diff(repo, before, change.before) if before != change.before else ()
    )
    if any(file.path in paths and not in_reviews(file.path) for file in upstream):
        return []  # The base has moved under it.
    return diffs.parts(repo, after, change.after, change.before, paths)


def _prune(repo: Repo) -> None:
    folder = os.path.dirname(state.packet_file(repo.common_dir, repo.top, ""))
    in_use = {
        f"{each['packet']}.json"
        for each in dispatches.load(repo.common_dir).values()
        if not each.get("end")
    }
    with contextlib.suppress(FileNotFoundError), os.scandir(folder) as entries:
        spare = [entry for entry in entries if entry.name not in in_use]
        for old in sorted(spare, key=lambda entry: entry.stat().st_mtime_ns)[
            :-_MOST_KEPT
        ]:
            os.unlink(old)
            shutil.rmtree(
                os.path.join(repo.top, WORK_FOLDER, old.name.removesuffix(".json")),
                ignore_errors=True,
            )


def freeze(
    repo: Repo,
    subject: Subject,
    case: Json,
    panel: dict[str, Json],
    brief: Brief,
    probe: Result,
) -> tuple[Json, dict[str, str]]:
    """The packet, which is now the one that is ready, and the files that it points to. `panel` is from `seats`."""
    change, policy, writer = subject.change, subject.trust.policy, Writer()
    paths, edited = (
        {file.path for file in change.files},
        unstaged_paths(repo, change.after),
    )
    whole = diffs.parts(repo, change.before, change.after, change.before, paths)
    material = Material(
        _kind(repo, subject), whole, brief, describe(probe), _left_out(repo, edited)
    )
    since = functools.cache(functools.partial(_since, repo, subject))
    reviewers = {}
    for name, seat in panel.items():
        given = rounds.answers_by(case, name)
        last = given[-1] if given else None
        # Against another brief, all of it is new.
        delta = (
            since(last["before"], last["after"])
            if last and last["brief"] == brief.digest
            else []
        )
        reviewers[name] = seat | {
            "prompt": writer.prompt(material, last, delta),
            "answers": len(given),
        }
    base_tree, tree = signed_trees(repo, change)
    packet = {
        "id": writer.id,
        "case": case["id"],
        "subject": pin(subject),
        "head": case["head"],
        "base_tree": base_tree,
        "tree": tree,
        "after": change.after,
        "paths": sorted(paths),
        "edited": sorted(paths.intersection(edited)),
        "reviewers": reviewers,
        "files": {name: state.digest(text) for name, text in writer.files.items()},
        "brief": brief.digest,
        "task": brief.task,
        "probe": probe,
        "timeout": policy.review_timeout,
        "gates": case["gates"],
        "flags": subject.flags,
    }
    state.save(
        state.packet_file(repo.common_dir, repo.top, writer.id), packet
    )  # Its files are cleared away with it.
    for name, text in writer.files.items():
        write_work_file(repo.top, name, text.encode())
    state.save(
        state.ready_file(repo.common_dir, repo.top),
        {"packet": writer.id, "panel": [*policy.panel, *panel]},
    )
    _prune(repo)
    return packet, writer.files
