import json
from pathlib import Path

from tests.scenes import built_once
from tests.world import BIN, PANEL

# Recorded from the real clients. Cursor's follow its documentation.
PAYLOADS = Path(__file__).parent / "payloads"
_COMMANDS = ('"pwd"', '"cd sub"', '"echo hi"')
_FILES = ("new.txt", "m.txt", "p.txt", "a.txt")
ROLES = dict(
    zip(
        PANEL,
        (
            "You are the QA engineer",
            "You are the security auditor",
            "You are the code reviewer",
        ),
        strict=True,
    )
)


@built_once
def adopted(clone, *options):
    """Runs init, commits that and pushes it. Returns what init said."""
    said = clone.gates("init", *options).stdout
    clone.commit(message="Adopt gates")
    remote = clone.path.parent / "remote.git"
    clone.git("init", "-q", "--bare", remote)
    clone.git("remote", "add", "origin", remote)
    clone.git("push", "-qu", "--no-verify", "origin", "main")
    return said


def printed_commands(output, program):
    lines = [line.strip() for line in output.splitlines() if line.startswith("    ")]
    return [line for line in lines if line.startswith(program)]


def records(clone):
    """The predicate of each record in the index."""
    files = [json.loads(clone.git("show", f":{path}")) for path in clone.records()]
    return [file["statement"]["predicate"] for file in files]


def payload(clone, client, kind, command=None, path=None):
    """A recorded call, moved to the clone, with another command or file."""
    text = (PAYLOADS / client / f"{kind}.json").read_text()
    for recorded in _COMMANDS if command else ():
        text = text.replace(recorded, json.dumps(command))
    for recorded in _FILES if path else ():
        text = text.replace(recorded, path)
    text = text.replace('"/repo/sub"', '"/repo"').replace('"sub"', '"."')
    return text.replace('"/repo', f'"{clone.path}')


def send(clone, text, *options, **more):
    return clone.run(BIN / "gates-bridge", *options, stdin=text, **more)


def reason(client, done):
    """What the model is shown of a refusal, read as that client reads it."""
    if client == "claude":
        return done.stderr if done.returncode == 2 else ""
    assert done.returncode == 0, done.output
    answer = done.json if done.stdout else {}
    if client == "cursor":
        return answer["agent_message"] if answer.get("permission") == "deny" else ""
    if client in ("gemini", "opencode"):
        return answer["reason"] if answer.get("decision") == "block" else ""
    decision = answer.get("hookSpecificOutput", {})
    is_denied = decision.get("permissionDecision") == "deny"
    return decision["permissionDecisionReason"] if is_denied else ""
