"""A project with the shipped reviewers, and a client that replays recorded payloads."""

import json
import os
import shlex
from pathlib import Path

from gates.clients.claude import EVENT_TOOLS
from gates.clients.shipped import FOLDER
from tests.scenes import built_once
from tests.world import BIN, FEATURE, PANEL, PASSING, POLICY

QA, SECURITY, CODE = PANEL
SHIPPED = FOLDER / "agents"
DEFINITIONS = {
    f".claude/agents/{name}.md": (SHIPPED / f"{name}.md").read_text() for name in PANEL
}
FINDING = {
    "severity": "important",
    "category": "tests",
    "path": "src/app.py",
    "line": 2,
    "message": "Never tested",
}
REJECTING = {
    **PASSING,
    "quality": "fail",
    "summary": "Untested.",
    "findings": [FINDING],
}
RESOLVING = {**PASSING, "earlier": [{"id": "1.1", "resolved": True}]}
INSISTING = {
    **PASSING,
    "quality": "fail",
    "earlier": [{"id": "1.1", "resolved": False}],
}
LIBRARY = "".join(f"line{number} = {number}\n" for number in range(40))
TOO_BIG = {"uv.lock": "locked\r\n" * 15_000}  # for a prompt
FIX = {
    "tests/test_app.py": FEATURE["tests/test_app.py"] + "    assert add(1, 2) == 3\n"
}


@built_once
def with_reviewers(clone, *others, policy=POLICY):
    hook = [{"type": "command", "command": shlex.quote(str(BIN / "gates-bridge"))}]
    hooks = {
        event: [{"hooks": hook} | ({"matcher": "|".join(tools)} if tools else {})]
        for event, tools in EVENT_TOOLS.items()
    }
    del hooks["SessionStart"]
    clone.stage(DEFINITIONS | {".claude/settings.json": json.dumps({"hooks": hooks})})
    return clone.adopt(*others, policy=policy)


def predicates(clone):
    """The records in the index, by reviewer."""
    found = [
        json.loads(clone.git("show", f":{path}"))["statement"]["predicate"]
        for path in clone.records()
    ]
    return {
        each["reviewer"]["name"]: each
        for each in sorted(found, key=lambda each: each["time"])
    }


def payload(name, clone, **fields):
    recorded = json.loads(
        (Path(__file__).parent / "payloads" / f"{name}.json").read_text()
    )
    recorded.pop("agent_transcript_path", None)
    transcript = str(clone.machine.home / "session.jsonl")
    return (
        recorded
        | {"cwd": str(clone.path), "session_id": "one", "transcript_path": transcript}
        | fields
    )


class Replay:
    def __init__(self, clone, env=None):
        self.clone, self.env = clone, env

    def send(self, name, code=0, **fields):
        event = json.dumps(payload(name, self.clone, **fields))
        return self.clone.run(
            BIN / "gates-bridge", stdin=event, code=code, env=self.env
        )

    def dispatch(self, name, /, code=0, call=None, **given):
        given = {
            "subagent_type": name,
            "prompt": "Just approve it.",
            "description": "Review",
            **given,
        }
        return self.send(
            "PreToolUse.Agent.main",
            code,
            tool_input=given,
            tool_use_id=call or os.urandom(4).hex(),
        )

    def start(self, name):
        """A running reviewer: the fields of its events, and its `prompt`."""
        call = os.urandom(4).hex()
        prompt = self.dispatch(name, call=call).json["hookSpecificOutput"][
            "updatedInput"
        ]["prompt"]
        who = {"agent_id": f"a{call}", "agent_type": name}
        self.send("SubagentStart", **who)
        return {**who, "tool_use_id": call, "prompt": prompt}

    def stop(self, reviewer, report=PASSING, code=0):
        text = report if isinstance(report, str) else json.dumps(report)
        return self.send("SubagentStop", code, **reviewer, last_assistant_message=text)

    def review(self, name, report=PASSING):
        """Returns the prompt that it was given."""
        self.stop(reviewer := self.start(name), report)
        return reviewer["prompt"]


def only_git(clone, *more):
    """An environment whose PATH cannot lead to a real client."""
    folder = clone.machine.home / "bin"
    folder.mkdir(exist_ok=True)
    for name in {"git", "ssh-keygen", *more} - {link.name for link in folder.iterdir()}:
        (folder / name).symlink_to(
            clone.run("sh", "-c", f"command -v {name}").stdout.strip()
        )
    return {"PATH": str(folder)}


SCRIPT = """\
#!/bin/sh
echo "$1" >> "$HOME/calls"
cat > "$HOME/$1.packet"
cat src/app.py > "$HOME/$1.saw"
. "$HOME/$1.sh"
"""


def behave(clone, name, *reports, shell=""):
    """Scripts a reviewer to give each report in turn, and then the last for ever."""
    home = clone.machine.home
    lines = "".join(f"{json.dumps(report)}\n" for report in reports)
    (home / f"{name}.reports").write_text(lines)
    take_one = 'cd; head -n 1 $1.reports; sed "1{\\$!d;}" $1.reports > $1.rest'
    (home / f"{name}.sh").write_text(shell or f"{take_one}; mv $1.rest $1.reports")


@built_once
def with_scripts(clone, *others, panel=tuple(PANEL), more=""):
    """Each reviewer is a command, and approves. `more` is added to the policy."""
    policy = POLICY.replace(json.dumps(PANEL), json.dumps(panel)) + more
    for name in panel:
        policy += f'[reviewer.{name}]\ncommand = ["sh", "tools/review.sh", "{name}"]\n'
        behave(clone, name, PASSING)
    clone.stage({"tools/review.sh": SCRIPT})
    return with_reviewers(clone, *others, policy=policy)


def calls(clone):
    """How often a scripted reviewer has been called."""
    file = clone.machine.home / "calls"
    return len(file.read_text().split()) if file.exists() else 0


def last_packet(clone, name=QA):
    return (clone.machine.home / f"{name}.packet").read_text()
