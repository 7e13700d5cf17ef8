"""Asking one reviewer outside a session: `claude -p`, or the policy's command for it."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence

from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.repo.trees import tree_of
from gates.review import dispatches
from gates.review.answers import record_for_packet
from gates.review.report import BadReport
from gates.review.state import Json
from gates.review.subject import Subject
from gates.review.workfolder import write_work_file
from gates.system import processes
from gates.system.errors import Undecided
from gates.system.text import plain
from gates.trust.lookup import has_policy
from gates.trust.record import SEVERITIES, Record, Reviewer

_COMPLAINT_SHOWN = 500
_ANSWER_QUOTED = 50_000
_TEXT = {"type": "string"}
# Read-only, confined to the checkout, and deaf to the hooks, CLAUDE.md, skills and servers that the change could hold.
_CLAUDE = (
    "claude -p --restricted --safe-mode --strict-mcp-config --tools Read,Grep,Glob --permission-mode dontAsk "
    "--no-session-persistence --input-format stream-json --output-format stream-json --verbose"
)


def _shape(required: Sequence[str], **properties: object) -> Json:
    return {"type": "object", "properties": properties, "required": required}


_FINDING = _shape(
    ("severity", "path", "message"),
    severity={"enum": SEVERITIES},
    line={"type": "integer"},
    **dict.fromkeys(("category", "path", "message", "suggestion"), _TEXT),
)
_REPORT = _shape(
    ("spec", "quality", "summary", "findings"),
    spec={"enum": ["pass", "fail", "no-brief"]},
    quality={"enum": ["pass", "fail"]},
    summary=_TEXT,
    findings={"type": "array", "items": _FINDING},
    earlier={
        "type": "array",
        "items": _shape(("id", "resolved"), id=_TEXT, resolved={"type": "boolean"}),
    },
)


def _from_base(
    repo: Repo, subject: Subject, stack: contextlib.ExitStack, command: Sequence[str]
) -> list[str]:
    """A script of the project's is run as the base has it, or a change could write its own reviewer."""
    if not has_policy(repo, subject.base):
        return list(command)

    def is_file(tree: str | None, word: str) -> bool:
        path = os.path.normpath(word)
        found = (
            None
            if path.startswith(("/", ".." + os.sep)) or path in (".", "..")
            else repo.read(f"{tree}:{path}")
        )
        return found is not None and found.type == "blob"

    words = [word for word in command[:1] if "/" in word] + list(
        command[1:]
    )  # A bare program is found on PATH.
    scripts = {word for word in words if is_file(subject.base, word)}
    if added := [
        word
        for word in words
        if word not in scripts and is_file(subject.change.after, word)
    ]:
        raise Undecided(
            f"The change itself adds {plain(added[0])}, which a reviewer's command runs. Ask a person to review it."
        )
    base = (
        stack.enter_context(scratch_checkout(repo, tree_of(repo, subject.base)))
        if scripts
        else ""
    )
    return [os.path.join(base, word) if word in scripts else word for word in command]


@contextlib.contextmanager
def seated(
    repo: Repo, subject: Subject, packet: Json, files: dict[str, str]
) -> Iterator[dict[str, Json]]:
    """Each reviewer's seat, with the `folder` that it works in. A command may write, so it gets its own."""
    with contextlib.ExitStack() as stack:

        def checkout() -> str:
            folder = stack.enter_context(scratch_checkout(repo, subject.change.after))
            for name, text in files.items():
                write_work_file(folder, name, text.encode())
            return folder

        seats = packet["reviewers"]
        shared = "" if all(seat["command"] for seat in seats.values()) else checkout()
        yield {
            name: seat
            | {
                "folder": checkout(),
                "command": _from_base(repo, subject, stack, seat["command"]),
            }
            if seat["command"]
            else seat | {"folder": shared}
            for name, seat in seats.items()
        }


def _run(
    argv: Sequence[str], folder: str, deadline: float, stdin: str
) -> processes.Finished:
    try:
        done = processes.run(
            argv,
            folder,
            max(0, deadline - time.monotonic()),
            stdin.encode(errors="replace"),
        )
    except OSError as error:
        raise Undecided(
            f"Cannot run {argv[0]}: {error.strerror}. Install it, or put it on PATH."
        ) from error
    if done.code is None:
        raise Undecided("It ran out of time. For longer, give --timeout SECONDS.")
    return done


def _failed(done: processes.Finished, said: str = "") -> Undecided:
    said = said or (done.stderr or done.stdout).decode(errors="replace")
    return Undecided(
        f"It exited with {done.code}: {' '.join(said[-_COMPLAINT_SHOWN:].split()) or 'no message'}"
    )


def _ask_command(seat: Json, prompt: str, deadline: float) -> str:
    done = _run(
        seat["command"],
        seat["folder"],
        deadline,
        f"{seat['role']}\n\n{prompt}".lstrip(),
    )
    if done.code:
        raise _failed(done)
    return done.stdout.decode("utf-8-sig", errors="replace")


def _result(stdout: bytes) -> Json:
    for line in reversed(stdout.splitlines()):
        with contextlib.suppress(ValueError, RecursionError):
            if (
                isinstance(event := json.loads(line), dict)
                and event.get("type") == "result"
            ):
                return event
    return {}


def _ask_claude(seat: Json, prompt: str, deadline: float) -> str:
    argv = [
        *_CLAUDE.split(),
        f"--model={seat['model']}",
        f"--max-turns={seat['turns']}",
    ]
    argv += [f"--system-prompt={seat['role']}", f"--json-schema={json.dumps(_REPORT)}"]
    argv += [f"--effort={seat['effort']}"] * isinstance(seat["effort"], str)
    # The client attaches any file that the last block names as `@path`, so the diff must not be in that one.
    blocks = [
        {"type": "text", "text": text}
        for text in (prompt, "Review the change in the packet above.")
    ]
    message = (
        json.dumps({"type": "user", "message": {"role": "user", "content": blocks}})
        + "\n"
    )
    done = _run(argv, seat["folder"], deadline, message)
    if (
        done.code and b"unknown option '--restricted'" in done.stderr
    ):  # Older clients; they leave the rest to settings.
        argv[argv.index("--restricted")] = "--setting-sources=user"
        done = _run(argv, seat["folder"], deadline, message)
    result = _result(done.stdout)
    if done.code or result.get("is_error") or not result:
        raise _failed(done, str(result.get("result") or result.get("subtype") or ""))
    report = result.get("structured_output")
    return json.dumps(report) if report else str(result.get("result"))


def review(top: str, packet: Json, name: str, seat: Json, timeout: float) -> Record:
    """Safe in a thread. Raises Undecided if the reviewer could not run, or gave no report in two tries."""
    ask, deadline = (
        _ask_command if seat["command"] else _ask_claude,
        time.monotonic() + timeout,
    )
    reviewer = Reviewer(name, "agent", seat["model"], "spawned")
    with Repo(top) as repo:
        text = ask(seat, seat["prompt"], deadline)
        try:
            return record_for_packet(repo, packet, reviewer, text)
        except BadReport as error:
            quoted = f"<<<{packet['id']} answer\n{text[:_ANSWER_QUOTED].replace(packet['id'], '')}\n{packet['id']}>>>"
            retry = f"\n## Your first answer\n\n{quoted}\n\n{error.for_reviewer}\n"
        try:
            return record_for_packet(
                repo, packet, reviewer, ask(seat, seat["prompt"] + retry, deadline)
            )
        except BadReport as error:
            problem = f"its report was malformed twice. {plain(str(error))[:_COMPLAINT_SHOWN]}".rstrip(
                "."
            )
            with dispatches.Editing(repo.common_dir) as known:
                ending = {"started": True, "end": dispatches.VOID, "problem": problem}
                known[os.urandom(8).hex()] = (
                    dispatches.new(repo.top, packet, name) | ending
                )
            raise Undecided(f"Its report was malformed twice. {error}") from error
