"""What the gates' tests share. A range is judged at push, and in a fresh clone."""

import json
import re

from gates.trust.record import parse_record, payload, serialise
from tests.scenes import built_once
from tests.world import FEATURE, PANEL, PASSING, POLICY, Machine

CODE, TEST = ({path: text} for path, text in FEATURE.items())
EDITED = {path: text + "# more\n" for path, text in FEATURE.items()}
LONG = "".join(f"line_{number} = {number}\n" for number in range(40))
EARLY, LATE = "2019-01-01T00:00:00Z", "2019-06-01T00:00:00Z"
FAILING = {
    "spec": "no-brief",
    "quality": "fail",
    "summary": "Untested.",
    "findings": [
        {
            "severity": "important",
            "path": "src/app.py",
            "line": 2,
            "message": "No test for None",
        }
    ],
}
PAYMENTS = POLICY + (
    '\n[[rule]]\npaths = ["payments/**"]\npeople = {people}\nenforce = "{enforce}"\n'
)
# What pre-commit tells a pre-push hook: the first ref only, and nothing for a deletion.
PUSH_HOOK = """read local tip remote old || exit 0
case $tip in *[!0]*) ;; *) exit 0 ;; esac
export PRE_COMMIT_REMOTE_NAME=$1 PRE_COMMIT_LOCAL_BRANCH=$local
PRE_COMMIT_REMOTE_BRANCH=$remote PRE_COMMIT_TO_REF=$tip gates verify"""


def edit_line(number, text=LONG):
    return text.replace(f"line_{number} = {number}\n", f"line_{number} = None\n")


def both(text):
    return {"src/long.py": text, "tests/test_long.py": text and text + text[:3]}


def printed_commands(message):
    lines = [line for line in message.splitlines() if line.startswith("    ")]
    return [line.strip() for line in lines if line.split()[0] in ("git", "gates")]


def keys_of(machine):
    return machine.home / ".config/gates/keys"


# At commit


def commit(clone, *options, **run):
    return clone.run("git", "commit", "-q", *options or ("-m", "Change"), code=0, **run)


def blocked(clone, *options, **run):
    """A real `git commit`, which must leave HEAD where it is."""
    head = clone.run("git", "rev-parse", "HEAD").stdout
    done = clone.run("git", "commit", *options or ("-m", "Change"), code=1, **run)
    assert "Commit blocked" in done.stderr
    assert clone.run("git", "rev-parse", "HEAD").stdout == head
    return done.stderr


def refusal(clone, **run):
    """The commit gate by itself, where the way of committing is not the point."""
    message = clone.gates("check", code=1, **run).stderr
    assert "Commit blocked" in message
    return message


def take_record(clone):
    """The one staged record, taken out of the index."""
    (path,) = clone.records()
    record = parse_record(path, (clone.path / path).read_bytes()).record
    clone.stage({path: None})
    return record


def signed(clone, record, namespace=None):
    """The record's file, signed with this machine's key."""
    kind = record.reviewer.kind
    options = ["-n", namespace or f"gates-{kind}", "-f", keys_of(clone.machine) / kind]
    text = payload(record).decode()
    armoured = clone.run(
        "ssh-keygen", "-Y", "sign", *options, stdin=text, code=0
    ).stdout
    return {record.path: serialise(record, "".join(armoured.splitlines()[1:-1]))}


def sign(clone, record, namespace=None):
    """Stages what `gates review-record` would never write."""
    clone.stage(signed(clone, record, namespace))


def panel_approves(clone):
    """To set a scene: one agent's approval, signed again in the others' names."""
    first, *others = PANEL
    report = json.dumps(PASSING)
    done = clone.gates("review-record", "--reviewer", first, "--report=-", stdin=report)
    path = re.search(r"\.reviews/\S+", done.stdout)[0]
    record = parse_record(path, (clone.path / path).read_bytes()).record
    files = {}
    for name in others:
        reviewer = record.reviewer._replace(name=name)
        files |= signed(clone, record._replace(reviewer=reviewer))
    clone.stage(files)


def approval(clone):
    clone.stage(FEATURE)
    clone.approve()
    return take_record(clone)


# Histories


def diverge(clone, ours, theirs):
    clone.git("switch", "-qc", "topic")
    clone.commit(theirs)
    clone.git("switch", "-q", "main")
    clone.commit(ours)


def connect(clone):
    clone.git("init", "-q", "--bare", clone.path.with_name("remote.git"))
    clone.git("remote", "add", "origin", clone.path.with_name("remote.git"))
    clone.install_hook("pre-push", PUSH_HOOK)
    return clone


@built_once
def publish(clone):
    """Pushes `main`, and starts the branch `topic`."""
    connect(clone).commit({"src/long.py": LONG})
    clone.git("push", "-q", "--no-verify", "-u", "origin", "main")
    clone.git("switch", "-qc", "topic")
    return clone


@built_once
def reviewed(clone, files):
    clone.stage(files)
    panel_approves(clone)
    return clone.commit()


def upstream(clone, files):
    """Something lands on the default branch."""
    clone.git("switch", "-q", "main")
    clone.commit(files)
    clone.git("push", "-q", "--no-verify")
    clone.git("checkout", "-q", "-")


def octopus(clone, *sides):
    """One commit that merges each side in turn. git's own octopus follows no rename."""
    parents = [f"-p{parent}" for parent in (clone.git("rev-parse", "HEAD"), *sides)]
    for side in sides:
        clone.git("merge", "--no-edit", side)
    merge = clone.git("commit-tree", "-mOctopus", *parents, "HEAD^{tree}")
    clone.git("reset", "-q", merge)


def beside(clone, files):
    """A reviewed commit on `main` that no branch has."""
    clone.git("switch", "-q", "--detach", "main")
    side = reviewed(clone, files)
    clone.git("switch", "-q", "topic")
    return side


def with_a_scripted_agent(clone, *others, rule=""):
    """Adopts gates with one agent, `qa`, which approves and keeps each packet."""
    packets = clone.path.with_name("packets")
    packets.mkdir()
    script = (
        f'cat >"$(mktemp "$0/$(ls "$0" | wc -l).XXX")"; echo \'{json.dumps(PASSING)}\''
    )
    command = json.dumps(["sh", "-c", script, str(packets)])
    policy = 'version = 1\n[[rule]]\nwhen = "tests-and-code"\nagents = ["qa"]\n'
    policy += f"{rule}\n[reviewer.qa]\ncommand = {command}\n"
    return clone.adopt(*others, policy=policy)


def packets(clone):
    """What the scripted agent was sent, in order."""
    files = sorted(clone.path.with_name("packets").iterdir())
    return [file.read_text() for file in files]


# Judging a range


def fresh_clone(clone, *options, machine=None):
    number = len(list(clone.path.parent.glob("fresh-*")))
    folder = clone.path.with_name(f"fresh-{number}")
    machine = machine or Machine(folder.with_name(f"home-{number}"), "ci")
    return machine.clone(clone.path.with_name("remote.git").as_uri(), folder, *options)


def in_ci(clone, code):
    clone.git("push", "-qf", "--no-verify", "origin", "HEAD:refs/heads/topic")
    ci = fresh_clone(clone, "--no-checkout", "-b", "topic")
    return ci.gates("verify", "origin/main..HEAD", code=code).output


def at_push(clone, code):
    """The push gate, given what git gives a hook for a push of HEAD to `topic`."""
    tip = clone.git("rev-parse", "HEAD")
    line = f"refs/heads/topic {tip} refs/heads/topic {'0' * 40}\n"
    return clone.gates("verify", "origin", "URL", stdin=line, code=code).output


def passes(clone):
    at_push(clone, 0)
    return in_ci(clone, 0)


def fails(clone, cause):
    """Returns what CI says. The push is first: it passes once it has been sent."""
    assert cause in at_push(clone, 1)
    message = in_ci(clone, 1)
    assert cause in message
    return message


def repair(clone, message, machine):
    """Runs a person's review as printed, after the merge if one is asked for."""
    commands = printed_commands(message)
    if "git merge" in commands[0]:
        clone.run("sh", "-c", commands[0], code=0)
    review = next(command for command in commands if "review-record" in command)
    if review.startswith("gates "):
        clone.by(machine).gates(*review.split()[1:], "--approve")
    else:
        clone.by(machine).run("sh", "-c", f"{review} --approve", code=0)


def fails_until_repaired(clone, cause, machine):
    repair(clone, fails(clone, cause), machine)
    passes(clone)
