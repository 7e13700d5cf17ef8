"""Prove that each gate is wired and really fires. Exits 1 if one would not.

It sends a sample change through the hooks that git would run in this work tree, and a
sample call through the command that each coding agent has registered. Your index and
files are not touched.

Example:
  gates doctor --explain 'git commit --no-verify'
"""

import argparse
import json
import os

from gates.clients.explaining import explain
from gates.hooks.checks import Check
from gates.repo.git import Repo
from gates.repo.hooks import ignore_hooks_path_of_this_shell
from gates.setup.doctor.examine import examine
from gates.system.text import count, plain_lines

_STATUS_WIDTH = 6
_NAME_WIDTH = 17


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--explain",
        metavar="COMMAND",
        help="show the bridge's answer to a command, without running it",
    )


def _explain(command: str, as_json: bool) -> None:
    found = explain(command, os.getcwd())
    if as_json:
        fields = {"answer": found.answer, "rule": found.rule, "reason": found.reason}
        print(json.dumps(fields, indent=2))
        return
    rule = f" (rule {found.rule})" if found.rule else ""
    print(plain_lines(f"{found.answer}{rule}\n{found.reason}".strip()))


def _show(check: Check) -> None:
    status = check.status.replace("fail", "FAIL")
    text = f"{check.detail}\n{check.fix}".strip("\n")
    text = text.replace("\n", "\n" + " " * (_STATUS_WIDTH + _NAME_WIDTH))
    line = f"{status:{_STATUS_WIDTH}}{check.name + ' ':{_NAME_WIDTH}}{text}"
    print(plain_lines(line), flush=True)


def run(args: argparse.Namespace) -> int:
    if args.explain is not None:
        _explain(args.explain, args.json)
        return 0
    ignore_hooks_path_of_this_shell()
    checks = []
    with Repo() as repo:
        for check in examine(repo):
            checks.append(check)
            if not args.json:
                _show(check)
    failed = [check for check in checks if check.status == "fail"]
    if args.json:
        listed = [check._asdict() for check in checks]
        print(json.dumps({"ok": not failed, "checks": listed}, indent=2))
    elif failed:
        print(f"\n{count(len(failed), 'fault')}: a gate would not fire.")
    else:
        print("\nEvery gate is wired.")
    return 1 if failed else 0
