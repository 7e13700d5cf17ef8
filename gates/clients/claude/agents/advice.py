"""Warnings on definitions. None blocks, as the fields and tools keep growing."""

import itertools
import re
from collections.abc import Collection, Iterator

from gates.clients.claude.agents.definition import (
    MEMORY_SCOPES,
    WRITING_TOOLS,
    Definition,
    tool_list,
    tool_name,
    writing_fields,
    writing_tools,
)
from gates.clients.claude.agents.files import PLUGIN, AgentFile
from gates.clients.claude.agents.rules import WARNING, Problem, Remark
from gates.system.text import nearest, some

_MOST_WARNINGS = 50  # for one file
_LONGEST_SHOWN = 80
_FIELDS = """
    name description tools disallowedTools model permissionMode effort maxTurns
    background memory isolation skills mcpServers hooks color initialPrompt omitClaudeMd
    autoCompactWindow experimental observer observerMessage observeSubagents
"""
_READING_TOOLS = """
    Read Grep Glob LS LSP NotebookRead WebFetch WebSearch ToolSearch AskUserQuestion
    TodoWrite TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate ListAgents
    BashOutput KillShell CronDelete CronList ScheduleWakeup EnterPlanMode ExitPlanMode
    ListMcpResourcesTool ReadMcpResourceTool ReportFindings StructuredOutput TeamDelete
"""
_CHOICES = {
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
    "memory": MEMORY_SCOPES,
    "isolation": ("worktree", "remote"),
    "background": ("true", "false"),
}
_OTHER_TYPE = {"effort": int, "background": bool}  # that a field takes, besides text
_LOST_IN_PLUGINS = ("hooks", "mcpServers", "permissionMode")
_BUILT_IN = ("general-purpose", "statusline-setup", "claude-code-guide")
_MODEL_ID = re.compile(r"claude-|^arn:|^(sonnet|opus|fable)\[1m\]$")
_READ_ONLY = r"(?<!not )\bread[- ]only\b"
_YOU_ARE_READ_ONLY = rf"\byou are (?:an? |in )?(?:strictly )?\**{_READ_ONLY}"
_MENTION = r"""(?x)
    (?:@agent-|subagent_type["']?[:=][ ]?["']?) ([a-z][a-z0-9-]{0,63}[a-z0-9])(?![\w:-])
    | (?:`|\*\*|@) ([a-z][a-z0-9-]{0,63}-(?:reviewer|auditor)) (?![\w:/-])
    | (?<![\w:/.-]) ([a-z][a-z0-9-]{0,63}-(?:reviewer|auditor)) [ ](?:sub-?)?agent\b
    | (?:`|\*\*) ([a-z][a-z0-9]{0,31}-[a-z0-9-]{1,63}) (?:`|\*\*)[ ](?:sub-?)?agent\b
"""


def ways_to_write(agent: Definition, scope: str) -> list[str]:
    tools = ["all tools"] if agent.tools is None else writing_tools(agent)
    lost = _LOST_IN_PLUGINS if scope == PLUGIN else ()
    return tools + [field for field in writing_fields(agent) if field not in lost]


def _unknown_fields(agent: Definition) -> Iterator[Remark]:
    known = _FIELDS.split()
    for field in agent.fields:
        if field in known:
            continue
        shown = meant = field[:_LONGEST_SHOWN]
        if re.fullmatch("allowed[-_]?tools", field, re.IGNORECASE):
            meant = "tools"
        message = f"Claude Code ignores the field {shown}.{nearest(meant, known)}"
        yield Remark(field, "unknown-field", message)


def _unknown_tools(agent: Definition) -> Iterator[Remark]:
    known = [*WRITING_TOOLS, *_READING_TOOLS.split(), "*"]
    for field in ("tools", "disallowedTools"):
        for tool in dict.fromkeys(map(tool_name, tool_list(agent.fields.get(field)))):
            if tool not in known and not tool.startswith("mcp__"):
                shown = tool[:_LONGEST_SHOWN]
                message = f"Unknown tool {shown}.{nearest(shown, known)}"
                yield Remark(field, "unknown-tool", message)


def _unknown_values(agent: Definition) -> Iterator[Remark]:
    for field, choices in _CHOICES.items():
        value = agent.fields.get(field)
        if value is None or type(value) is _OTHER_TYPE.get(field):
            continue
        text = value[:_LONGEST_SHOWN] if isinstance(value, str) else ""
        if text in choices or (field == "model" and _MODEL_ID.search(text)):
            continue
        hint = nearest(text, choices) or f" Known: {', '.join(choices)}."
        message = f"Unknown {field} {text or 'value'}.{hint}"
        yield Remark(field, "unknown-value", message)


def _omissions(agent: Definition) -> Iterator[Remark]:
    if agent.tools == ():
        message = (
            "`tools` names no tool, so the agent has none. List them: Read, Grep, Glob."
        )
        yield Remark("tools", "unknown-value", message)
    if agent.max_turns is None:
        message = (
            "Nothing limits its turns. Set a positive number, like `maxTurns: 30`."
        )
        yield Remark("maxTurns", "no-max-turns", message)


def _misreadings(file: AgentFile, agent: Definition) -> Iterator[Remark]:
    """Where Claude Code takes less from the file than its author wrote."""
    if not agent.fields:
        message = (
            "Claude Code finds no valid frontmatter, so the agent gets every tool. "
            "Repair it."
        )
        yield Remark("", "no-frontmatter", message)
    if not agent.header.endswith("\n"):
        line = agent.header.count("\n") + 1
        message = (
            f"The frontmatter ends at the --- inside line {line}, and loses the rest. "
            "Remove it."
        )
        yield Remark("", "cut-short", message)
    if file.data.startswith(b"\xef\xbb\xbf"):
        message = (
            "Older versions of Claude Code skip a file with a BOM. Save it without one."
        )
        yield Remark("", "byte-order-mark", message)
    for field in _LOST_IN_PLUGINS:
        if file.scope == PLUGIN and field in agent.fields:
            message = f"A plugin's agent loses `{field}`. Remove it, or move the agent."
            yield Remark(field, "lost-in-plugin", message)


def _false_claims(file: AgentFile, agent: Definition) -> Iterator[Remark]:
    ways = ways_to_write(agent, file.scope)
    in_prompt = re.search(_YOU_ARE_READ_ONLY, agent.prompt, re.IGNORECASE)
    in_title = re.search(_READ_ONLY, f"{agent.name} {agent.description}", re.IGNORECASE)
    if ways and (in_prompt or in_title):
        message = (
            f"It calls itself read-only, but can write or spawn through {some(ways)}."
        )
        yield Remark("tools", "not-read-only", message)


def file_warnings(file: AgentFile, on_panel: bool) -> Iterator[Problem]:
    agent = file.definition
    if not agent:
        return
    remarks = itertools.chain(
        _misreadings(file, agent),
        () if on_panel else _false_claims(file, agent),  # There it is an error.
        _unknown_values(agent),
        _omissions(agent),
        _unknown_fields(agent),
        _unknown_tools(agent),
    )
    for field, rule, message in itertools.islice(remarks, _MOST_WARNINGS):
        yield Problem(file.path, agent.line_of(field), WARNING, rule, message)


def mention_warnings(
    path: str, data: bytes, known: Collection[str]
) -> Iterator[Problem]:
    """Agents that a page of instructions tells the model to call, but do not exist."""
    first_line: dict[str, int] = {}
    for number, line in enumerate(data.splitlines(), 1):
        for groups in re.findall(_MENTION, line.decode(errors="replace")):
            first_line.setdefault("".join(groups), number)
    unknown = [name for name in first_line if name not in known]
    unknown = [name for name in unknown if name not in _BUILT_IN]
    for name in unknown[:_MOST_WARNINGS]:
        message = f"No agent is named {name}.{nearest(name, known)}"
        yield Problem(path, first_line[name], WARNING, "unknown-agent", message)
