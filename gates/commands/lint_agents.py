"""Check Claude Code agent definitions: that they load, and that the policy's reviewers exist and are read-only.

With no PATH it checks the whole work tree. Errors exit 1; warnings never do.

Example:
  gates lint-agents --roster
"""

import argparse
import json
import os
from collections.abc import Sequence

from gates.clients.claude.agents import gate
from gates.clients.claude.agents.files import FOLDER, AgentFile, Disk
from gates.clients.claude.agents.rules import Finding, is_notes
from gates.hooks.bypass import bypassed
from gates.repo.git import GitError, Repo
from gates.system.errors import UsageError
from gates.system.text import some
from gates.trust.policy import POLICY_PATH


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="check only these agent files, or folders of them",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--roster",
        action="store_true",
        help="list every agent, and whether it can write",
    )
    mode.add_argument(
        "--staged",
        action="store_true",
        help="the hook: check what a commit would change, and each PATH",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _relative(path: str, top: str) -> str:
    """From the top of the work tree, or absolute if it lies outside."""
    parent, name = os.path.split(os.path.abspath(path))
    for spelling in (
        os.path.join(parent, name),
        os.path.join(os.path.realpath(parent), name),
    ):
        if os.path.commonpath([spelling, top]) == top:
            return os.path.relpath(spelling, top).replace(os.sep, "/")
    return os.path.abspath(path)


def _surroundings(paths: Sequence[str]) -> tuple[Disk, list[str]]:
    """The work tree, and a file or more from each agents folder in it. Given paths need no repository."""
    try:
        repo = Repo()
    except GitError:
        if not paths:
            raise
        return Disk(os.getcwd()), []
    return Disk(repo.top), repo.names(
        "ls-files", "-z", "-co", "--exclude-standard", "--", ":(glob)**/agents/**/*.md"
    )


def _select(
    disk: Disk, listed: Sequence[str], given: Sequence[str]
) -> tuple[gate.Folders, list[AgentFile], bool]:
    """The folders to compare names in, the files to check, and whether to check the panel as well."""
    paths = [_relative(path, disk.top) for path in given] or ["."]
    folders = gate.folders_with(disk, [*listed, *paths])
    known = [file for files in folders.values() for file in files]
    chosen: dict[str, AgentFile] = {}
    for path, typed in zip(paths, given or ["."], strict=True):
        files = [
            file
            for file in known
            if path == "." or f"{file.path}/".startswith(f"{path}/")
        ]
        if given and not files and path not in (POLICY_PATH, FOLDER):
            files = folders[path] = disk.agents(path)
            if not files:
                raise UsageError(
                    f"{typed} is not a .md file, nor a folder that holds one. Check the path."
                )
        chosen.update((file.path, file) for file in files)
    return (
        folders,
        list(chosen.values()),
        bool({".", ".claude", FOLDER, POLICY_PATH} & {*paths}),
    )


def _show(
    findings: Sequence[Finding],
    args: argparse.Namespace,
    files: Sequence[AgentFile] = (),
) -> int:
    blocked = gate.has_errors(findings)
    if args.json:
        answer: dict[str, object] = {"outcome": "blocked" if blocked else "passed"}
        if not args.staged:
            answer["files"] = [
                {"path": file.path, "loads": file.definition is not None}
                for file in files
            ]
        print(
            json.dumps(
                {**answer, "findings": [finding._asdict() for finding in findings]},
                indent=2,
            )
        )
    elif findings:
        committing = args.staged and (
            "GIT_INDEX_FILE" in os.environ or not args.paths
        )  # not `run --all-files`
        print(
            gate.refusal(findings) if blocked and committing else gate.report(findings)
        )
    elif not args.staged:
        where = some(args.paths or [FOLDER])
        print(
            f"No agent definitions in {where}."
            if all(map(is_notes, files))
            else "Agent definitions are fine."
        )
    return int(blocked)


def run(args: argparse.Namespace) -> int:
    if args.staged:
        with Repo() as repo:
            also = [_relative(path, repo.top) for path in args.paths]
            return _show(
                []
                if bypassed(repo, "agents-gate")
                else gate.lint_staged(repo, also=also),
                args,
            )
    disk, listed = _surroundings(args.paths)
    folders, files, whole_panel = _select(disk, listed, args.paths)
    if args.roster:
        from gates.clients.claude.agents.roster import print_roster

        print_roster(
            files,
            gate.panel_of(disk, folders[FOLDER]),
            with_users=not args.paths,
            as_json=args.json,
        )
        return 0
    return _show(
        gate.lint(disk, folders, {file.path for file in files}, whole_panel),
        args,
        files,
    )
