"""Prove that each gate is wired and really fires. Exits 1 if one would not.

It sends a sample change through pre-commit or prek, and a sample call through the command that Claude Code has
registered. Your index and files are not touched.

Example:
  gates doctor --explain 'git commit --no-verify'
"""

import argparse
import json
import os

from gates.hooks.checks import Check
from gates.repo.git import Repo
from gates.system.text import count, plain_lines


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--explain",
        metavar="COMMAND",
        help="show the bridge's answer to a command, without running it",
    )


def _explain(command: str, as_json: bool) -> int:
    from gates.clients.claude.guard import explain

    found = explain(command, os.getcwd())
    if as_json:
        print(
            json.dumps(
                {"answer": found.answer, "rule": found.rule, "reason": found.reason},
                indent=2,
            )
        )
    else:
        print(
            plain_lines(
                f"{found.answer}{f' (rule {found.rule})' if found.rule else ''}\n{found.reason}".strip()
            )
        )
    return 0


def _show(check: Check) -> None:
    text = "\n".join(filter(None, (check.detail, check.fix))).replace(
        "\n", "\n" + " " * 23
    )
    print(
        plain_lines(f"{check.status.replace('fail', 'FAIL'):6}{check.name:17}{text}"),
        flush=True,
    )


def run(args: argparse.Namespace) -> int:
    if args.explain is not None:
        return _explain(args.explain, args.json)
    from gates.setup.doctor import examine

    checks = []
    with Repo() as repo:
        for check in examine(repo):
            checks.append(check)
            if not args.json:
                _show(check)
    failed = sum(check.status == "fail" for check in checks)
    if args.json:
        print(
            json.dumps(
                {"ok": not failed, "checks": [check._asdict() for check in checks]},
                indent=2,
            )
        )
    else:
        print(
            f"\n{count(failed, 'fault')}: a gate would not fire."
            if failed
            else "\nEvery gate is wired."
        )
    return int(bool(failed))
