"""Odd definitions and what Claude Code makes of them.

tests/claude/test_agents.py checks these against the client.
"""

READ_ONLY = "tools: Read, Grep, Glob\nmodel: sonnet\nmaxTurns: 20"
HOOK = "[{matcher: Bash, hooks: [{type: command, command: 'true'}]}]"


def definition(
    fields=READ_ONLY, name="NAME", description="Reviews.", prompt="Review it."
):
    return f"---\nname: {name}\ndescription: {description}\n{fields}\n---\n{prompt}\n"


def described(text, fields=""):
    return definition(fields, description=text)


def crlf(text):
    return text.replace("\n", "\r\n")


# The file, and the description that it loads with.
LOADS = {
    "bom-and-crlf": ("\ufeff" + crlf(described("a")), "a"),
    "padded-opening": (described("a").replace("---\n", "---  \n\n", 1), "a"),
    "no-last-newline": ("---\nname: NAME\ndescription: a\n---", "a"),
    "dashes-inside-a-line": (described("a --- b"), "a"),
    "colon": (described("a: b"), "a: b"),
    "colon-and-crlf": (crlf(described("a: b")), "a: b"),
    "colon-and-backslash": (described(r'a: "b"\nc'), 'a: "b"\nc'),
    "indented-lines": (described("a\n  b"), "a b"),
    "lines-that-look-like-fields": (described('a\nuser: "b"\nuser: "c"'), "a"),
    "yes": (described("yes"), "yes"),
    "date": (described("2020-13-45"), "2020-13-45"),
    "bold": (described("**a** b"), "**a** b"),
    "bracket": (described("[a] b"), "[a] b"),
    "comma": (described(", a"), ", a"),
    "comment": (described("a #b"), "a"),
    "tag": (described("!!python/name:os.system a"), "a"),
    "block": (described("|\n  a: b\n  c"), "a: b\nc\n"),
    "block-with-tab": (described("|\n  \ta"), "\ta\n"),
    "tabs": (described("\ta\tb\t"), "a\tb"),
    "control-characters": (described("a\x07\x85\u2028b"), "a\x07\x85\u2028b"),
    "surrogate-pair": (described(r'"\ud83d\ude00"'), "\U0001f600"),
    "json": ('---\n{"name": "NAME", "description": "a"}\n---\n', "a"),
    "field-twice": (described("a", "description: b"), "b"),
    "merge": ("---\nname: NAME\nx: &x {description: a}\n<<: *x\n---\n", "a"),
    "bad-values": (
        described("a", "model: 3\nmaxTurns: x\neffort: [1]\nmemory: {a: b}"),
        "a",
    ),
    "guard-hook": (described("a", f"hooks:\n  PreToolUse: {HOOK}"), "a"),
    "other-hook-malformed": (described("a", "hooks:\n  Stop: 3"), "a"),
}
# The file, and a word of the reason.
SKIPPED = {
    "no-frontmatter": ("Review NAME.\n", "first line"),
    "blank-first-line": ("\n" + described("a"), "first line"),
    "old-mac-line-ends": (described("a").replace("\n", "\r"), "end in CR"),
    "never-closed": ("---\nname: NAME\ndescription: a\n", "never ends"),
    "dashes-inside-quotes": (described('"a --- b"'), "not YAML"),
    "runs-on": (described("a\nb"), "not YAML"),
    "colon-then-indented-line": (described("a: b\n  c"), "not YAML"),
    "colon-beside-a-block": (described("a: b", "x: |\n  c"), "not YAML"),
    "ends-in-a-colon": (described("a:"), "not YAML"),
    "text-after-quotes": (described('"a" b'), "not YAML"),
    "quotes-run-on": (described('"a\nb"'), "not indented"),
    "list-runs-on": (described("a", "tools: [\nRead]"), "not indented"),
    "crlf-and-comment": (crlf(described("a: b # c")), "not YAML"),
    "two-documents": (described("a", "...\nx: y"), "not YAML"),
    "empty-description": (described('""'), "no description"),
    "capital-field": ("---\nname: NAME\nDescription: a\n---\n", "no description"),
    "number": (described("1e3"), "not text"),
    "list": (described("[a, b]"), "not text"),
    "colon-in-name": (definition(name="NAME:a"), "colon"),
    "long-name": (definition(name="NAME" + "a" * 256), "256"),
    "hooks-as-a-list": (described("a", "hooks: [a]"), "hooks"),
    "guard-hook-malformed": (
        described("a", "hooks:\n  PreToolUse: [{command: a}]"),
        "malformed",
    ),
    "guard-hook-misplaced": (described("a", f"PreToolUse: {HOOK}"), "wrong place"),
    "hooks-under-another-field": (
        described("a", "related:\n  hooks: [a]"),
        "wrong place",
    ),
    "too-big": (described("a") + "a" * (1 << 20), "1 MB"),
}
# Fields under which the client really offers a tool that writes or spawns.
WRITERS = {
    "write": "tools: Read, Write",
    "edit": "tools: [Read, Edit]",
    "spaces": "tools: Read Write",
    "tab-indented-list": "tools:\n\t- Read\n\t- Write",
    "bash-pattern": "tools: Read, Bash(git diff:*)",
    "agent": "tools: Read, Agent(a, b)",
    "task": "tools: Read, Task",
    "star": "tools: Read, *",
    "no-tools": "color: red",
    "only-denials": "disallowedTools: Write, Edit",
    "star-among-denials": "tools: Read, Write\ndisallowedTools: Write, *",
    "invisible-after-a-tool": "tools: Read, Write\ufeff",
    "invisible-after-a-denial": 'tools: Read, Write\ndisallowedTools: "Write\\x1f"',
    "other-spelling": "allowed-tools: Read",
    "memory": "tools: Read\nmemory: project",
    "tools-twice": "tools: Read\ntools: Write",
    "key-in-brackets": "tools: Read\n? [tools]\n: Write",
    "comment-quoted-by-a-repair": "x: a: b\ntools: Read # Write",
    "cut-off-by-a-comment": "# --- tools\ntools: Read",
}
READERS = {
    "plain": "tools: Read, Grep, Glob",
    "denied": "tools: Read, Write\ndisallowedTools: Write",
    "comment": "tools: Read # Write",
    "none": "tools: []",
    "unknown-memory": "tools: Read\nmemory: none",
}
