"""A reviewer as `cursor-agent -p`, in its read-only mode."""

import json
from pathlib import Path

from gates.clients.cursor import CLIENT
from gates.clients.headless import failure, last_result, make_inert
from gates.clients.project import Project
from gates.review.asking import Ask, Question, Reply, run_reviewer
from gates.system.invocation import keys_folder
from gates.trust.record import Usage

_COMMAND = "cursor-agent --print --mode ask --output-format json --trust"
# It has no option that skips a project's rules, hooks and servers.
_OBEYED = (
    "AGENTS.md",
    "CLAUDE.md",
    ".agents",
    ".claude",
    ".cursor",
    ".cursorignore",
    ".cursorrules",
)
_DENIED = ("Shell(*)", "Write(**)", "Write(/**)", "Mcp(*:*)", "WebFetch(*)")
# It has no option for a system prompt either, and a packet is too long for an argument.
_PACKET = ".cursor/gates-packet.md"


def _ask(question: Question) -> Reply:
    checkout = Path(question.checkout)
    notes = make_inert(question.checkout, _OBEYED)
    (checkout / ".cursor").mkdir()
    permissions = {"allow": [], "deny": [*_DENIED, f"Read({keys_folder()}/**)"]}
    (checkout / ".cursor/cli.json").write_text(json.dumps({"permissions": permissions}))
    packet = f"{question.spec.role}\n\n{question.prompt}{notes}"
    (checkout / _PACKET).write_text(packet, "utf-8", errors="replace")
    argv = _COMMAND.split()
    if question.spec.model:
        argv += ["--model", question.spec.model]
    argv.append(
        f"Read all of {_PACKET}. Review as it says, and answer with the report."
    )
    done = run_reviewer(argv, question, "")
    result = last_result(done.stdout)
    text = str(result.get("result", ""))
    if done.code or result.get("is_error") or not result:
        raise failure(done, CLIENT.title, "cursor-agent login", text)
    return Reply(text, Usage(milliseconds=round(done.seconds * 1000)))


def runner(project: Project) -> Ask:
    return _ask
