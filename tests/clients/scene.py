import json

from tests.scenes import built_once
from tests.world import PANEL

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
