"""Answering a coding agent's hook calls. Each client's `calls.py` says how it differs.

The defaults are the shapes that Claude Code began and most others took over. An import
inside a function is one that an ordinary call can do without.
"""

import json

from gates.clients import registry
from gates.clients.client import Payload
from gates.guard.actions import Action, Run, Session
from gates.guard.answer import Question, Refusal
from gates.guard.judge import judge
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.change.change import Change
    from gates.explain.reader import Reader
    from gates.repo.git import Repo

Answer = Refusal | Payload  # A payload is printed as JSON.


def _agents_gate(repo: "Repo", change: "Change") -> tuple[bool, str]:
    from gates.clients.agents_gate import check_change

    return check_change(repo, change)


class Calls:
    tool_event = "PreToolUse"
    start_event = "SessionStart"
    shell_tools: tuple[str, ...] = ("Bash",)
    folder_arguments: tuple[str, ...] = ()  # of a shell tool, where it runs
    can_ask = False  # whether a hook can have a person asked
    runs_git_hooks = True
    refusal_code = 0  # the exit code that goes with a refusal

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, payload: Payload) -> Payload:
        """With `hook_event_name`, `cwd`, `tool_name` and `tool_input` filled in."""
        return payload

    def actions(self, payload: Payload) -> list[Action]:
        tool, arguments = str(payload.get("tool_name")), payload.get("tool_input")
        if tool not in self.shell_tools:
            from gates.clients.file_tools import file_actions

            return file_actions(tool, arguments, payload["cwd"])
        if not isinstance(arguments, dict):
            return []
        command = arguments.get("command")
        folders = (arguments.get(name) for name in self.folder_arguments)
        folder = next(filter(None, folders), ".")
        return [Run(command, str(folder))] if isinstance(command, str) else []

    def reader(self) -> "Reader":
        from gates.clients.calling import reader_for

        return reader_for(self.name)

    def session(self, payload: Payload) -> Session:
        session = Session(
            payload["cwd"],
            agents=registry.PROTECTED,
            reader=self.reader,
            agents_gate=_agents_gate,
            runs_git_hooks=self.runs_git_hooks,
        )
        if not self.can_ask:
            title = registry.CLIENTS[self.name].title
            session.nobody_to_ask = f"under {title} gates cannot ask a person"
        return session

    def guard(self, payload: Payload) -> Answer | None:
        answer = judge(self.actions(payload), self.session(payload))
        return ask(answer.reason) if isinstance(answer, Question) else answer

    def keeps_state(self, payload: Payload) -> bool:
        """Whether answering twice would differ from answering once."""
        return payload.get("hook_event_name") == self.start_event

    def answer(self, payload: Payload) -> Answer | None:
        """None is silence, which leaves the call to the client's own permissions."""
        event = payload.get("hook_event_name")
        if event == self.tool_event:
            return self.guard(payload)
        if event == self.start_event:
            from gates.clients.note import note_for

            note = note_for(payload["cwd"], self.reader())
            return self.greeting(note.whole) if note else None
        return None

    def greeting(self, text: str) -> Payload:
        output = {"hookEventName": self.start_event, "additionalContext": text}
        return {"hookSpecificOutput": output}

    def refusal(self, reason: str) -> Payload:
        decision = {
            "hookEventName": self.tool_event,
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return {"decision": "block", "reason": reason, "hookSpecificOutput": decision}

    def refuse(self, reason: str) -> None:
        """Says so in the way that carries the reason to the model."""
        print(json.dumps(self.refusal(reason)))

    def reply(self, answer: Answer | None) -> int:
        """Prints the answer, and returns the exit code."""
        if isinstance(answer, Refusal):
            self.refuse(answer.reason)
            return self.refusal_code
        if answer is not None:
            print(json.dumps(answer))
        return 0


def ask(question: str) -> Payload:
    """Has the client put the call to the user."""
    decision = {"permissionDecision": "ask", "permissionDecisionReason": question}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def calls_of(name: str) -> Calls:
    calls: Calls = registry.part(name, "calls", "CALLS")
    return calls
