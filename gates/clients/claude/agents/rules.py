"""What makes an agent definition an error. Warnings are in advice.py."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.clients.claude.agents.definition import (
    Definition,
    writing_fields,
    writing_tools,
)
from gates.clients.claude.agents.files import FOLDER, AgentFile, named
from gates.clients.claude.agents.values import OverLimit, Unloadable
from gates.system.invocation import gates_command
from gates.system.text import nearest, plain, some
from gates.trust.policy import DEFAULT_PANEL, POLICY_PATH

ERROR, WARNING = "error", "warning"
_READ_ONLY = "Set `tools: Read, Grep, Glob`."
_EFFECTS = {
    "memory": "adds Write and Edit",
    "hooks": "runs commands",
    "mcpServers": "starts programs and adds tools",
}


class Problem(NamedTuple):
    path: str
    line: int
    level: str
    rule: str
    message: str

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}"
        return plain(f"{place}: {self.level}: {self.message} [{self.rule}]")


class Remark(NamedTuple):
    """A problem with one field, before it is given a file and a line."""

    field: str
    rule: str
    message: str


def _poses_as_an_agent(data: bytes) -> bool:
    """It opens with frontmatter that has a name, and another field of an agent."""
    before, opening, rest = data[:100_000].partition(b"---")
    header = rest.partition(b"---")[0]
    if not opening or before.removeprefix(b"\xef\xbb\xbf").strip():
        return False
    fields = set(re.findall(rb"(?m)^\W{0,9}(\w{1,20})\W?:", header))
    return b"name" in fields and bool(fields & {b"description", b"tools", b"model"})


def is_note(file: AgentFile) -> bool:
    """Never meant to be an agent: README.md, STYLE.md, _shared.md, or docs/any.md."""
    if file.definition:
        return False
    if "/" in file.path.partition(f"{FOLDER}/")[2]:
        return not _poses_as_an_agent(file.data)
    has_frontmatter = b"---" in file.data[:6] and b"name" in file.data
    by_name = file.stem.isupper() or file.stem.lower().startswith(("readme", "_"))
    return by_name and not has_frontmatter


def load_errors(file: AgentFile) -> Iterator[Problem]:
    why = file.loaded
    if isinstance(why, Unloadable) and not is_note(file):
        who = (
            "gates cannot check" if isinstance(why, OverLimit) else "Claude Code skips"
        )
        message = f"{who} this file: {why}"
        yield Problem(file.path, why.line, ERROR, "not-loaded", message)


def duplicate_errors(name: str, files: Sequence[AgentFile]) -> Iterator[Problem]:
    """`files` all define `name`."""
    if len(files) < 2:
        return
    for file in files:
        others = some([other.path for other in files[:7] if other is not file], most=3)
        message = (
            f"{name} is also defined in {others}, and Claude Code loads only one. "
            "Rename or delete one."
        )
        yield Problem(file.path, 1, ERROR, "duplicate-name", message)


def _reviewer_faults(agent: Definition) -> Iterator[Remark]:
    """Each message is the rest of a sentence about the reviewer."""
    if agent.tools is None:
        cause = "`tools` holds *" if "tools" in agent.fields else "`tools` is missing"
        yield Remark(
            "tools", "can-write", f"has every tool, since {cause}. {_READ_ONLY}"
        )
    if tools := writing_tools(agent):
        fault = f"can write or spawn through {some(tools)}."
        if "(" in "".join(agent.tools or ()):
            fault += " A pattern in parentheses does not restrict a tool."
        yield Remark("tools", "can-write", f"{fault} {_READ_ONLY}")
    for field in writing_fields(agent):
        fault = f"can write, since `{field}` {_EFFECTS[field]}. Remove `{field}`."
        yield Remark(field, "can-write", fault)
    if not agent.model:
        fault = "declares no model. Add one, like `model: sonnet`."
        yield Remark("model", "no-model", fault)


def definition_errors(path: str, agent: Definition) -> Iterator[Problem]:
    """For an agent that is on the panel."""
    for field, rule, fault in _reviewer_faults(agent):
        message = f"The reviewer {agent.name} {fault}"
        yield Problem(path, agent.line_of(field), ERROR, rule, message)


def _how_to_add(name: str, files: Sequence[AgentFile]) -> str:
    if name in (*DEFAULT_PANEL, "gates-pii-auditor"):
        init = f"`{gates_command()} init`"
        return f" Restore its file if git has it, else add it with {init}"
    defined = [file.definition.name for file in files if file.definition]
    return f"{nearest(name, defined)} Add its file"


def _missing_errors(name: str, files: Sequence[AgentFile]) -> Iterator[Problem]:
    own = next((file for file in files if file.stem == name), None)
    if own and own.definition:
        message = (
            f"The policy names the reviewer {name}, but this file defines "
            f"{own.definition.name}. Rename one."
        )
        line = own.definition.line_of("name")
        yield Problem(own.path, line, ERROR, "missing-reviewer", message)
    elif own and not is_note(own):
        yield from load_errors(own)
    else:
        message = (
            f"No file in {FOLDER} defines the reviewer {name}."
            f"{_how_to_add(name, files)}, or change the policy."
        )
        yield Problem(POLICY_PATH, 1, ERROR, "missing-reviewer", message)


def reviewer_problems(name: str, files: Sequence[AgentFile]) -> Iterator[Problem]:
    own = named(files, name)
    yield from duplicate_errors(name, own) if own else _missing_errors(name, files)
    for file in own:
        assert file.definition
        yield from definition_errors(file.path, file.definition)
    # Another version of the client may load a broken file of this name, in place of
    # the one that was checked.
    claims_name = re.compile(rb"name\W{1,99}%b(?![\w-])" % re.escape(name.encode()))
    for file in files:
        if claims_name.search(file.data):
            yield from load_errors(file)


def reviewer_errors(name: str, files: Sequence[AgentFile]) -> list[str]:
    """Why `name` may not review, one line each, given all the project's definitions."""
    return [str(problem) for problem in dict.fromkeys(reviewer_problems(name, files))]
