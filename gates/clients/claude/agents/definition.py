"""A Claude Code agent definition: whether the client loads it, and what the agent can then do."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gates.clients.claude.agents import frontmatter
from gates.clients.claude.agents.frontmatter import Unloadable

MAX_NAME = 256
MEMORY_SCOPES = ("user", "project", "local")
# Each of these changes files, runs a command, or starts or steers another agent.
WRITING_TOOLS = (
    *("Write", "Edit", "MultiEdit", "NotebookEdit", "EnterWorktree", "ExitWorktree"),
    *("Bash", "PowerShell", "Monitor", "REPL"),
    *(
        "Agent",
        "Task",
        "Workflow",
        "Skill",
        "SlashCommand",
        "SendMessage",
        "TeamCreate",
        "CronCreate",
        "RemoteTrigger",
    ),
)
_TOOL = re.compile(
    r"(?:[^, (]|\([^)]*\)?)+"
)  # Commas and spaces inside parentheses do not split.
# What JavaScript trims, which is not quite what Python does.
_SPACES = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
_EVENT = re.compile("[A-Z][A-Za-z]+")
_HOOK_NEEDS = {
    "command": "command",
    "prompt": "prompt",
    "agent": "prompt",
    "http": "url",
    "mcp_tool": "tool",
}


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
    texts = dict.fromkeys(
        item
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str)
    )
    return tuple(
        filter(
            None,
            (tool.strip(_SPACES) for text in texts for tool in _TOOL.findall(text)),
        )
    )


def tool_name(tool: str) -> str:
    """What is in parentheses restricts nothing: `Bash(git diff:*)` is all of Bash."""
    return tool.partition("(")[0]


def _text(fields: Mapping[str, Any], key: str) -> str:
    value = fields.get(key)
    if value is None or value == "":
        raise Unloadable(
            f"its frontmatter has no {key}. Add a line `{key}: ...` before the next ---."
        )
    if not isinstance(value, str):
        raise Unloadable(f"its {key} is not text. Put it in quotes.")
    return value


def _name(fields: Mapping[str, Any]) -> str:
    name = _text(fields, "name")
    if (
        name.startswith("-")
        or len(name) > MAX_NAME
        or re.search("[:\ufe13\ufe55\uff1a]", name)
    ):
        raise Unloadable(
            f"its name has a colon, a leading dash or over {MAX_NAME} characters. Rename it."
        )
    return name


def _is_hook(hook: Any) -> bool:
    if (
        not isinstance(hook, dict)
        or not isinstance(hook.get("type"), str)
        or hook["type"] not in _HOOK_NEEDS
    ):
        return False
    return isinstance(hook.get(_HOOK_NEEDS[hook["type"]]), str) and type(
        hook.get("timeout", 1)
    ) in (int, float)


def _is_matcher(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("hooks"), list):
        return False
    return isinstance(entry.get("matcher", ""), str) and all(
        map(_is_hook, entry["hooks"])
    )


def _has_guard(table: Mapping[str, Any]) -> bool:
    return any(table.get(event) not in (None, []) for event in _GUARD_EVENTS)


def _hides_guard(table: Mapping[str, Any]) -> bool:
    """Whether something shaped like a hook is within four levels of the table's values."""
    level = [value for key, value in table.items() if not _EVENT.fullmatch(key)]
    for _ in range(4):
        nested = {
            id(value): value for value in level if isinstance(value, dict | list)
        }.values()
        level = [item for value in nested if isinstance(value, list) for item in value]
        for inner in (value for value in nested if isinstance(value, dict)):
            if _has_guard(inner) or (
                isinstance(inner.get("hooks"), list) and inner["hooks"]
            ):
                return True
            level += (
                value for key, value in inner.items() if not _EVENT.fullmatch(key)
            )
    return False


def _check_hooks(fields: Mapping[str, Any]) -> None:
    """The client drops the agent, not just the hook, when a hook that may guard its tools is malformed or misplaced."""
    hooks = fields.get("hooks")
    if not isinstance(hooks, dict):
        if hooks or hooks == []:
            raise Unloadable(
                "its hooks are not a table of events. Write them as in settings.json."
            )
        hooks = {}
    others = {
        key: value
        for key, value in fields.items()
        if key not in ("hooks", "mcpServers", "metadata")
    }
    tables = {
        key.lower(): value
        for key, value in hooks.items()
        if isinstance(value, dict) and "matcher" not in value
    }
    if _has_guard(others) or _hides_guard(others | tables) or hooks.get("hooks"):
        raise Unloadable(
            "it has a `hooks` list or a PreToolUse hook in the wrong place. Rename or move that key."
        )
    for event in _GUARD_EVENTS:
        matchers = hooks.get(event)
        if matchers is not None and not (
            isinstance(matchers, list) and all(map(_is_matcher, matchers))
        ):
            shape = "[{matcher: Bash, hooks: [{type: command, command: ./check.sh}]}]"
            raise Unloadable(f"its {event} hook is malformed. Write it like {shape}.")


def _positive(value: Any) -> int | None:
    number = frontmatter.typed(value) if isinstance(value, str) else value
    return number if type(number) is int and 0 < number < 1 << 53 else None


def parse_definition(data: bytes) -> Definition:
    """Raises Unloadable where the client skips the file."""
    document = frontmatter.parse(data)
    name, description = _name(document.fields), _text(document.fields, "description")
    _check_hooks(document.fields)
    return _definition(name, description, *document)


def parse_plugin_definition(data: bytes, stem: str) -> Definition:
    """The client loads a plugin's agent whatever its frontmatter holds."""
    try:
        document = frontmatter.parse(data)
    except Unloadable:
        document = frontmatter.Document({}, "\n", "")
    texts = {
        key: value for key, value in document.fields.items() if isinstance(value, str)
    }
    return _definition(
        texts.get("name") or stem, texts.get("description", ""), *document
    )


def _definition(
    name: str, description: str, fields: Mapping[str, Any], header: str, prompt: str
) -> Definition:
    tools = tool_list(fields["tools"]) if "tools" in fields else ("*",)
    model, effort = fields.get("model"), fields.get("effort")
    return Definition(
        name=name,
        description=description.replace("\\n", "\n"),
        tools=None if "*" in tools else tools,
        model=model.strip() or None if isinstance(model, str) else None,
        effort=effort if isinstance(effort, str) else _positive(effort),
        max_turns=_positive(fields.get("maxTurns")),
        prompt=prompt,
        fields=fields,
        header=header,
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
    return memory + [
        field for field in ("hooks", "mcpServers") if definition.fields.get(field)
    ]
