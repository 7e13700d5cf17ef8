"""Warnings about agent definitions. They never block: Claude Code's fields, tools and models keep growing."""

import itertools
import re
from collections.abc import Collection, Iterator

from gates.clients.claude.agents import definition as definitions
from gates.clients.claude.agents.definition import Definition
from gates.clients.claude.agents.files import PLUGIN, AgentFile
from gates.clients.claude.agents.rules import WARNING, Finding
from gates.system.text import nearest, some

MOST_WARNINGS = 50  # for one file
FIELDS = (
    *(
        "name",
        "description",
        "tools",
        "disallowedTools",
        "model",
        "permissionMode",
        "effort",
        "maxTurns",
        "background",
    ),
    *(
        "memory",
        "isolation",
        "skills",
        "mcpServers",
        "hooks",
        "color",
        "initialPrompt",
        "omitClaudeMd",
    ),
    *(
        "autoCompactWindow",
        "experimental",
        "observer",
        "observerMessage",
        "observeSubagents",
    ),
)
TOOLS = (
    *definitions.WRITING_TOOLS,
    *(
        "Read",
        "Grep",
        "Glob",
        "LS",
        "LSP",
        "NotebookRead",
        "WebFetch",
        "WebSearch",
        "ToolSearch",
        "AskUserQuestion",
    ),
    *(
        "TodoWrite",
        "TaskCreate",
        "TaskGet",
        "TaskList",
        "TaskOutput",
        "TaskStop",
        "TaskUpdate",
        "ListAgents",
    ),
    *(
        "BashOutput",
        "KillShell",
        "CronDelete",
        "CronList",
        "ScheduleWakeup",
        "EnterPlanMode",
        "ExitPlanMode",
    ),
    *(
        "ListMcpResourcesTool",
        "ReadMcpResourceTool",
        "ReportFindings",
        "StructuredOutput",
        "TeamDelete",
        "*",
    ),
)
CHOICES = {
    "model": ("sonnet", "opus", "haiku", "fable", "inherit"),
    "permissionMode": (
        "default",
        "acceptEdits",
        "auto",
        "dontAsk",
        "bypassPermissions",
        "plan",
    ),
    "effort": ("low", "medium", "high", "xhigh", "max"),
    "memory": definitions.MEMORY_SCOPES,
    "isolation": ("worktree", "remote"),
    "background": ("true", "false"),
}
LOST_IN_PLUGINS = ("hooks", "mcpServers", "permissionMode")
BUILT_IN = ("general-purpose", "statusline-setup", "claude-code-guide")
_MODEL_ID = re.compile(r"claude-|^arn:|^(sonnet|opus|fable)\[1m\]$")
_READ_ONLY = r"(?<!not )\bread[- ]only\b"
_MENTION = re.compile(
    r"""(?:@agent-|subagent_type["']?[:=] ?["']?)([a-z][a-z0-9-]{0,63}[a-z0-9])(?![\w:-])"""
    r"|(?:`|\*\*|@)([a-z][a-z0-9-]{0,63}-(?:reviewer|auditor))(?![\w:/-])"
    r"|(?<![\w:/.-])([a-z][a-z0-9-]{0,63}-(?:reviewer|auditor)) (?:sub-?)?agent\b"
    r"|(?:`|\*\*)([a-z][a-z0-9]{0,31}-[a-z0-9-]{1,63})(?:`|\*\*) (?:sub-?)?agent\b"
)

_Advice = tuple[str, str, str]  # field, rule, message


def ways_to_write(file: AgentFile) -> list[str]:
    agent = file.definition
    assert agent
    fields = [
        key
        for key in definitions.writing_fields(agent)
        if file.scope != PLUGIN or key not in LOST_IN_PLUGINS
    ]
    return (
        ["all tools"] if agent.tools is None else definitions.writing_tools(agent)
    ) + fields


def _unknown_names(agent: Definition) -> Iterator[_Advice]:
    for field in agent.fields:
        if field not in FIELDS:
            meant = (
                "tools"
                if re.fullmatch("allowed[-_]?tools", field, re.IGNORECASE)
                else field[:80]
            )
            yield (
                field,
                "unknown-field",
                f"Claude Code ignores the field {field[:80]}.{nearest(meant, FIELDS)}",
            )
    for field in ("tools", "disallowedTools"):
        for tool in dict.fromkeys(
            map(definitions.tool_name, definitions.tool_list(agent.fields.get(field)))
        ):
            if tool not in TOOLS and not tool.startswith("mcp__"):
                yield (
                    field,
                    "unknown-tool",
                    f"Unknown tool {tool[:80]}.{nearest(tool[:80], TOOLS)}",
                )


def _unknown_values(agent: Definition) -> Iterator[_Advice]:
    for field, choices in CHOICES.items():
        value = agent.fields.get(field)
        if value is None or (field, type(value)) in (
            ("effort", int),
            ("background", bool),
        ):
            continue
        text = value[:80] if isinstance(value, str) else ""
        if text not in choices and not (field == "model" and _MODEL_ID.search(text)):
            hint = nearest(text, choices) or f" Known: {', '.join(choices)}."
            yield field, "unknown-value", f"Unknown {field} {text or 'value'}.{hint}"
    if agent.tools == ():
        yield (
            "tools",
            "unknown-value",
            "`tools` names no tool, so the agent has none. List them: Read, Grep, Glob.",
        )
    if agent.max_turns is None:
        yield (
            "maxTurns",
            "no-max-turns",
            "Nothing limits its turns. Set a positive number, like `maxTurns: 30`.",
        )


def _calls_itself_read_only(agent: Definition) -> bool:
    in_prompt = re.search(
        rf"\byou are (?:an? |in )?(?:strictly )?\**{_READ_ONLY}",
        agent.prompt,
        re.IGNORECASE,
    )
    return bool(
        in_prompt
        or re.search(_READ_ONLY, f"{agent.name} {agent.description}", re.IGNORECASE)
    )


def _surprises(file: AgentFile, agent: Definition, on_panel: bool) -> Iterator[_Advice]:
    if not agent.fields:
        yield (
            "",
            "no-frontmatter",
            "Claude Code finds no valid frontmatter, so the agent gets every tool. Repair it.",
        )
    if not agent.header.endswith("\n"):
        line = agent.header.count("\n") + 1
        yield (
            "",
            "cut-short",
            f"The frontmatter ends at the --- inside line {line}, and loses the rest. Remove it.",
        )
    if file.data.startswith(b"\xef\xbb\xbf"):
        yield (
            "",
            "byte-order-mark",
            "Older versions of Claude Code skip a file with a BOM. Save it without one.",
        )
    for field in LOST_IN_PLUGINS if file.scope == PLUGIN else ():
        if field in agent.fields:
            yield (
                field,
                "lost-in-plugin",
                f"A plugin's agent loses `{field}`. Remove it, or move the agent.",
            )
    if (
        not on_panel
        and (ways := ways_to_write(file))
        and _calls_itself_read_only(agent)
    ):
        yield (
            "tools",
            "not-read-only",
            f"It calls itself read-only, but can write or spawn through {some(ways)}.",
        )


def file_warnings(file: AgentFile, on_panel: bool) -> Iterator[Finding]:
    if agent := file.definition:
        advice = itertools.chain(
            _surprises(file, agent, on_panel),
            _unknown_values(agent),
            _unknown_names(agent),
        )
        for field, rule, message in itertools.islice(advice, MOST_WARNINGS):
            yield Finding(file.path, agent.line_of(field), WARNING, rule, message)


def mention_warnings(
    path: str, data: bytes, known: Collection[str]
) -> Iterator[Finding]:
    """Agents that a page of instructions tells the model to call, and that do not exist."""
    first_line: dict[str, int] = {}
    for number, line in enumerate(data.decode(errors="replace").split("\n"), 1):
        for groups in _MENTION.findall(line):
            first_line.setdefault("".join(groups), number)
    unknown = (
        name for name in first_line if name not in known and name not in BUILT_IN
    )
    for name in itertools.islice(unknown, MOST_WARNINGS):
        yield Finding(
            path,
            first_line[name],
            WARNING,
            "unknown-agent",
            f"No agent is named {name}.{nearest(name, known)}",
        )
