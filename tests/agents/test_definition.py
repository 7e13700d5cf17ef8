import random

import pytest

from gates.clients.claude.agents import frontmatter, frontmatter_yaml
from gates.clients.claude.agents.advice import file_warnings
from gates.clients.claude.agents.definition import parse_definition
from gates.clients.claude.agents.files import AgentFile
from gates.clients.claude.agents.rules import reviewer_errors
from gates.clients.claude.agents.values import Unloadable
from tests.agents.cases import (
    HOOK,
    LOADS,
    READERS,
    SKIPPED,
    WRITERS,
    crlf,
    definition,
    described,
)

PIECES = [
    *"ab1 \t\n\r:#-[]{},&*!|>'\"\\?%\0\x85",
    ": ",
    "\n  ",
    "\ntools: ",
    "\nhooks: ",
    "\nmemory: ",
    "\nmodel: ",
]
PIECES += [
    "<<: ",
    "\\ud800",
    "\\U00110000",
    "null",
    "0x1",
    "\nPreToolUse: ",
    "\n- ",
    "? ",
    "&a ",
    "*a",
    "!%ff ",
]


def errors(fields):
    return reviewer_errors("NAME", [AgentFile("a.md", definition(fields).encode())])


@pytest.mark.parametrize(("text", "description"), LOADS.values(), ids=LOADS)
def test_loads(text, description):
    assert parse_definition(text.encode()).description == description


@pytest.mark.parametrize(("text", "reason"), SKIPPED.values(), ids=SKIPPED)
def test_skipped(text, reason):
    with pytest.raises(Unloadable, match=reason):
        parse_definition(text.encode())


def test_values():
    text = crlf(
        definition(
            'tools: Read, Agent(a, b)\nmodel: opus\neffort: high\nmaxTurns: "9"',
            prompt="A\nB",
        )
    )
    assert parse_definition(text.encode())[:7] == (
        "NAME",
        "Reviews.",
        ("Read", "Agent(a, b)"),
        "opus",
        "high",
        9,
        "A\nB",
    )


def test_other_encodings():
    assert (
        parse_definition(described("café").encode("latin-1")).description == "caf\ufffd"
    )
    with pytest.raises(Unloadable, match="Save it as UTF-8"):
        parse_definition(described("a").encode("utf-16"))


MORE_WRITERS = [
    "tools: mcp__db__query",
    "tools: NotebookEdit",
    "tools: Monitor",
    "tools: PowerShell",
    "tools: Skill",
]
MORE_WRITERS += [
    f"tools: Read\nhooks:\n  Stop: {HOOK}",
    "tools: Read\nmcpServers: [db]",
]


@pytest.mark.parametrize("fields", [*WRITERS.values(), *MORE_WRITERS])
def test_each_way_to_write_is_an_error(fields):
    assert [error.rpartition(" ")[2] for error in errors(f"model: opus\n{fields}")] == [
        "[can-write]"
    ]


@pytest.mark.parametrize("fields", READERS.values(), ids=READERS)
def test_readers_pass(fields):
    assert errors(f"model: opus\n{fields}") == []


@pytest.mark.parametrize("model", ["", "model:", 'model: " "', "model: 4"])
def test_a_reviewer_needs_a_model(model):
    assert "declares no model" in errors(f"tools: Read\n{model}")[0]


def test_a_second_definition_cannot_hide_its_name_in_an_escape():
    files = [
        AgentFile("a.md", definition().encode()),
        AgentFile("z.md", definition(name=r'"N\x41ME"').encode()),
    ]
    assert "also defined in z.md" in reviewer_errors("NAME", files)[0]


def test_a_broken_file_with_the_reviewers_name_is_an_error():
    files = [
        AgentFile("a.md", definition().encode()),
        AgentFile("Z.md", definition("x: " + "[" * 500).encode()),
    ]
    assert reviewer_errors("NAME", files)[0].startswith(
        "Z.md:1: error: gates cannot check this file"
    )


def test_an_alias_bomb_is_never_expanded():
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(45))
    uses = (
        "".join(
            f"{field}: *a45\n"
            for field in ("tools", "model", "memory", "effort", "maxTurns")
        )
        + "? *a45\n: a"
    )
    file = AgentFile("a.md", definition(f"a0: &a0 [x]\n{levels}{uses}").encode())
    assert file.definition.tools == ()
    assert (
        max(len(finding.message) for finding in file_warnings(file, on_panel=False))
        < 200
    )


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ("x:\n  " + "[" * 500, "64 levels"),
        ("x:\n" + "- " * 40_000, "64 levels"),
        ("x: " + "[" * 100_000, "100,000 characters"),
        ("x:\n- &a a" + "\n- *a" * 101, "100 aliases"),
    ],
    ids=["brackets", "dashes", "size", "aliases"],
)
def test_limits(fields, limit):
    with pytest.raises(Unloadable, match=limit):
        parse_definition(definition(fields).encode())


def test_any_text_loads_or_gets_a_reason():
    chance, loaded = random.Random(1), 0
    for _ in range(1500):
        noise = "".join(chance.choices(PIECES, k=chance.randint(1, 10)))
        file = AgentFile(
            "NAME.md",
            definition(
                chance.choice(["", "x: ", 'x: "', "hooks:\n  "]) + noise
            ).encode(),
        )
        lines = [
            *reviewer_errors("NAME", [file]),
            *map(str, file_warnings(file, on_panel=False)),
        ]
        assert lines and all(map(str.isprintable, lines))
        loaded += bool(file.definition)
    assert 150 < loaded < 1350


def test_the_shortcut_agrees_with_yaml():
    chance, compared = random.Random(2), 0
    for _ in range(5000):
        source = (
            "key: "
            + chance.choice("a1")
            + "".join(chance.choices(PIECES, k=chance.randint(0, 4)))
            + "\n"
        )
        if (flat := frontmatter.flat_fields(source)) is not None:
            assert flat == frontmatter_yaml.load(source)
            compared += 1
    assert compared > 1000
