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
from gates.clients.claude.agents.frontmatter import OverLimit, Unloadable
from gates.system.invocation import gates_command
from gates.system.text import nearest, plain, some
from gates.trust.policy import DEFAULT_PANEL, POLICY_PATH

ERROR, WARNING = "error", "warning"
_EFFECTS = {
    "memory": "adds Write and Edit",
    "hooks": "runs commands",
    "mcpServers": "starts programs and adds tools",
}


class Finding(NamedTuple):
    path: str
    line: int
    level: str
    rule: str
    message: str

    def __str__(self) -> str:
        return plain(
            f"{self.path}:{self.line}: {self.level}: {self.message} [{self.rule}]"
        )


def is_notes(file: AgentFile) -> bool:
    """README.md, CONVENTIONS.md or _shared.md with no frontmatter: never meant to be an agent."""
    by_name = file.stem.isupper() or file.stem.lower().startswith(("readme", "_"))
    return (
        by_name
        and not (b"---" in file.data[:6] and b"name" in file.data)
        and not file.definition
    )


def load_errors(file: AgentFile) -> Iterator[Finding]:
    if isinstance(problem := file.loaded, Unloadable) and not is_notes(file):
        verdict = (
            "gates cannot check"
            if isinstance(problem, OverLimit)
            else "Claude Code skips"
        )
        yield Finding(
            file.path,
            problem.line,
            ERROR,
            "not-loaded",
            f"{verdict} this file: {problem}",
        )


def duplicate_errors(name: str, files: Sequence[AgentFile]) -> Iterator[Finding]:
    """`files` all define `name`."""
    for file in files if len(files) > 1 else ():
        others = some([other.path for other in files[:7] if other is not file], most=3)
        message = f"{name} is also defined in {others}, and Claude Code loads only one. Rename or delete one."
        yield Finding(file.path, 1, ERROR, "duplicate-name", message)


def _reviewer_faults(agent: Definition) -> Iterator[tuple[str, str, str]]:
    """Field, rule, and the rest of a sentence about the reviewer."""
    if agent.tools is None:
        cause = "`tools` holds *" if "tools" in agent.fields else "`tools` is missing"
        yield (
            "tools",
            "can-write",
            f"has every tool, since {cause}. Set `tools: Read, Grep, Glob`.",
        )
    if tools := writing_tools(agent):
        pattern = (
            " A pattern in parentheses does not restrict a tool."
            if "(" in "".join(agent.tools or ())
            else ""
        )
        yield (
            "tools",
            "can-write",
            f"can write or spawn through {some(tools)}.{pattern} Set `tools: Read, Grep, Glob`.",
        )
    for field in writing_fields(agent):
        yield (
            field,
            "can-write",
            f"can write, since `{field}` {_EFFECTS[field]}. Remove `{field}`.",
        )
    if not agent.model:
        yield "model", "no-model", "declares no model. Add one, like `model: sonnet`."


def definition_errors(path: str, agent: Definition) -> Iterator[Finding]:
    """For an agent that is on the panel."""
    for field, rule, fault in _reviewer_faults(agent):
        yield Finding(
            path,
            agent.line_of(field),
            ERROR,
            rule,
            f"The reviewer {agent.name} {fault}",
        )


def _how_to_add(name: str, files: Sequence[AgentFile]) -> str:
    if name in (*DEFAULT_PANEL, "gates-pii-auditor"):
        return f" Restore its file if git has it, else add it with `{gates_command()} init`"
    return (
        nearest(name, [file.definition.name for file in files if file.definition])
        + " Add its file"
    )


def _missing_errors(name: str, files: Sequence[AgentFile]) -> Iterator[Finding]:
    own = next((file for file in files if file.stem == name), None)
    if own and own.definition:
        message = f"The policy names the reviewer {name}, but this file defines {own.definition.name}. Rename one."
        yield Finding(
            own.path, own.definition.line_of("name"), ERROR, "missing-reviewer", message
        )
    elif own and not is_notes(own):
        yield from load_errors(own)
    else:
        message = f"No file in {FOLDER} defines the reviewer {name}.{_how_to_add(name, files)}, or change the policy."
        yield Finding(POLICY_PATH, 1, ERROR, "missing-reviewer", message)


def reviewer_findings(name: str, files: Sequence[AgentFile]) -> Iterator[Finding]:
    own = named(files, name)
    yield from duplicate_errors(name, own) if own else _missing_errors(name, files)
    for file in own:
        assert file.definition
        yield from definition_errors(file.path, file.definition)
    # Another version of the client may load a broken file of this name, in place of the one that was checked.
    claims_name = re.compile(rb"name\W{1,99}%b(?![\w-])" % re.escape(name.encode()))
    for file in files:
        if claims_name.search(file.data):
            yield from load_errors(file)


def reviewer_errors(name: str, files: Sequence[AgentFile]) -> list[str]:
    """Why `name` may not review, one printable line each, given all of a project's definitions."""
    return [str(finding) for finding in dict.fromkeys(reviewer_findings(name, files))]
