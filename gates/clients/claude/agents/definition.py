"""An agent definition: whether Claude Code loads it, and what the agent can do."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gates.clients.claude.agents import frontmatter
from gates.clients.claude.agents.frontmatter import Document
from gates.clients.claude.agents.hook_shapes import check_hooks
from gates.clients.claude.agents.values import Unloadable, typed

MAX_NAME = 256
MEMORY_SCOPES = ("user", "project", "local")
# Each of these changes files, runs a command, or starts or steers another agent.
WRITING_TOOLS = (
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "EnterWorktree",
    "ExitWorktree",
    "Bash",
    "PowerShell",
    "Monitor",
    "REPL",
    "Agent",
    "Task",
    "Workflow",
    "Skill",
    "SlashCommand",
    "SendMessage",
    "TeamCreate",
    "CronCreate",
    "RemoteTrigger",
)
# Commas and spaces inside parentheses do not split.
_TOOL = re.compile(r"(?:[^, (]|\([^)]*\)?)+")
# What JavaScript trims, which is not quite what Python does.
_WIDE_SPACES = "".join(map(chr, range(0x2000, 0x200B)))
_SPACES = f" \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff{_WIDE_SPACES}"
_COLONS = frozenset(":\ufe13\ufe55\uff1a")


class Definition(NamedTuple):
    name: str
    description: str
    tools: tuple[str, ...] | None  # None is every tool.
    model: str | None
    effort: str | int | None
    max_turns: int | None
    prompt: str
    fields: Mapping[str, Any]  # all of the frontmatter, as written
    header: str

    def line_of(self, field: str) -> int:
        return self.header.count("\n", 0, self.header.rfind(f"\n{field}:") + 1) + 1


def tool_list(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    texts = dict.fromkeys(item for item in items if isinstance(item, str))
    tools = (tool.strip(_SPACES) for text in texts for tool in _TOOL.findall(text))
    return tuple(filter(None, tools))


def tool_name(tool: str) -> str:
    """What is in parentheses restricts nothing: `Bash(git diff:*)` is all of Bash."""
    return tool.partition("(")[0]


def _text(fields: Mapping[str, Any], key: str) -> str:
    value = fields.get(key)
    if value is None or value == "":
        raise Unloadable(
            f"its frontmatter has no {key}. "
            f"Add a line `{key}: ...` before the next ---."
        )
    if not isinstance(value, str):
        raise Unloadable(f"its {key} is not text. Put it in quotes.")
    return value


def _name(fields: Mapping[str, Any]) -> str:
    name = _text(fields, "name")
    if name.startswith("-") or len(name) > MAX_NAME or _COLONS.intersection(name):
        raise Unloadable(
            f"its name has a colon, a leading dash or over {MAX_NAME} characters. "
            "Rename it."
        )
    return name


def _positive(value: Any) -> int | None:
    number = typed(value) if isinstance(value, str) else value
    return number if type(number) is int and 0 < number < 1 << 53 else None


def _definition(name: str, description: str, document: Document) -> Definition:
    fields = document.fields
    tools = tool_list(fields.get("tools", "*"))
    model, effort = fields.get("model"), fields.get("effort")
    model = model.strip() if isinstance(model, str) else ""
    if not isinstance(effort, str):
        effort = _positive(effort)
    return Definition(
        name=name,
        description=description.replace("\\n", "\n"),
        tools=None if "*" in tools else tools,
        model=model or None,
        effort=effort,
        max_turns=_positive(fields.get("maxTurns")),
        prompt=document.body,
        fields=fields,
        header=document.header,
    )


def parse_definition(data: bytes) -> Definition:
    """Raises Unloadable where the client skips the file."""
    document = frontmatter.parse(data)
    name, description = _name(document.fields), _text(document.fields, "description")
    check_hooks(document.fields)
    return _definition(name, description, document)


def parse_plugin_definition(data: bytes, stem: str) -> Definition:
    """The client loads a plugin's agent whatever its frontmatter holds."""
    try:
        document = frontmatter.parse(data)
    except Unloadable:
        document = Document({}, "\n", "")
    fields = document.fields
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    return _definition(
        texts.get("name") or stem, texts.get("description", ""), document
    )


def writing_tools(definition: Definition) -> list[str]:
    denied = set(tool_list(definition.fields.get("disallowedTools")))
    if "*" in denied:  # The client then drops the whole list.
        denied.clear()
    names = dict.fromkeys(map(tool_name, definition.tools or ()))
    return [
        name
        for name in names
        if (name in WRITING_TOOLS or name.startswith("mcp__")) and name not in denied
    ]


def writing_fields(definition: Definition) -> list[str]:
    """`memory` adds Write and Edit; `hooks` and `mcpServers` run programs."""
    memory = ["memory"] if definition.fields.get("memory") in MEMORY_SCOPES else []
    running = [key for key in ("hooks", "mcpServers") if definition.fields.get(key)]
    return memory + running
