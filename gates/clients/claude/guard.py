"""The answer to a shell command or a file edit."""

import os

from gates.clients.claude.reply import Answer, Payload, ask
from gates.guard.answer import Refusal
from gates.guard.findings import Findings
from gates.shell.unknown import UNKNOWN
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.guard.case import Case

_UNATTENDED = ("bypassPermissions", "dontAsk", "auto")
_BYPASS_QUESTION = "This command uses GATES_BYPASS to skip the gates. Allow it only if that is your own decision."


def _read(command: str, cwd: str) -> "Case":
    from gates.guard.case import Case
    from gates.shell.tree import MAX_DEPTH, TooMuch
    from gates.shell.walk import Shell

    case = Case(cwd, command)
    try:
        Shell(cwd, case).script(
            command.encode(errors="replace").decode().replace(UNKNOWN, "")
        )
    except TooMuch as limit:
        case.refuse("too-big", str(limit))
    except RecursionError:
        case.refuse("too-big", f"{MAX_DEPTH} levels of nesting")
    return case


def _decide(case: "Case", mode: object) -> Answer | None:
    if case.uses_bypass and mode in _UNATTENDED:
        case.refuse("bypass", str(mode))
    if refusal := case.refusal():
        return refusal
    if case.uses_bypass:
        return ask(_BYPASS_QUESTION)
    if case.commits:
        from gates.guard.commits import check_commits

        if refusal := check_commits(case.commits):
            return refusal
    return ask(case.question) if case.question else None


def _edited(path: str, tool_input: Payload) -> str:
    """The text that the file would have afterwards."""
    from gates.guard.rules.changes import text_of

    if "content" in tool_input:
        return str(tool_input["content"])
    text = (text_of(path) or "").replace("\r\n", "\n")
    edits = tool_input.get("edits")
    for edit in edits if isinstance(edits, list) else [tool_input]:
        old, new = (
            str(edit.get(key, "")).replace("\r\n", "\n")
            for key in ("old_string", "new_string")
        )
        text = (
            text.replace(old, new, -1 if old and edit.get("replace_all") else 1)
            if old in text
            else text or new
        )
    return text


def _edit(path: str, tool_input: Payload, cwd: str) -> Refusal | None:
    from gates.guard.rules.changes import REPLACE, judge

    path = os.path.normpath(os.path.join(cwd, os.path.expanduser(path))).replace(
        os.sep, "/"
    )
    findings = Findings(cwd)
    judge(findings, REPLACE, path, lambda: _edited(path, tool_input))
    return findings.refusal()


def handle(payload: Payload) -> Answer | None:
    tool, tool_input, cwd = (
        payload["tool_name"],
        payload.get("tool_input"),
        os.path.abspath(payload["cwd"]),
    )
    if "agent_id" in payload:
        from gates.clients.claude.reviews.reviewers import is_reviewer

        if is_reviewer(payload):
            from gates.guard.rules.reasons import refusal

            return refusal("reviewer", tool)
    if tool == "PowerShell" or not isinstance(tool_input, dict):
        return None
    if tool in ("Bash", "Monitor"):
        command = tool_input.get("command")
        return (
            _decide(_read(command, cwd), payload.get("permission_mode"))
            if isinstance(command, str)
            else None
        )
    path = tool_input.get("file_path") or tool_input.get("notebook_path")
    return (
        _edit(path, tool_input, cwd)
        if isinstance(path, str) and UNKNOWN not in path
        else None
    )


class Explained:
    def __init__(self, answer: str, rule: str = "", reason: str = "") -> None:
        self.answer, self.rule, self.reason = answer, rule, reason


def explain(command: str, cwd: str) -> Explained:
    """What the bridge would say to `command`: pass, commit, ask or refuse. Nothing is run or logged."""
    case = _read(command, os.path.abspath(cwd))
    answer = _decide(case, "default")
    if isinstance(answer, Refusal):
        return Explained("refuse", answer.rule, answer.reason)
    if answer:
        reason = answer["hookSpecificOutput"]["permissionDecisionReason"]
        return Explained("ask", "bypass" if case.uses_bypass else "", reason)
    if not case.commits:
        return Explained("pass")
    now = all(commit.of_index for commit in case.commits)
    return Explained(
        "commit",
        "",
        "Nothing blocks what is staged."
        if now
        else "The git hook decides when it runs.",
    )
