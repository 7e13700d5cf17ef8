"""The cases that the agents gate is tested on are what the real client does."""

from gates.clients.claude.agents.definition import WRITING_TOOLS
from tests.agents.cases import LOADS, READERS, SKIPPED, WRITERS, definition
from tests.claude.mock import agent


def install(clone, texts):
    clone.write(
        {
            f".claude/agents/{name}.md": text.replace("NAME", f"case-{name}")
            for name, text in texts.items()
        }
    )


def test_the_client_loads_the_same_files(claude, blank):
    install(blank, {name: text for name, (text, _) in (LOADS | SKIPPED).items()})
    listing = claude.session(blank, {"main": ["Done."]}, code=0).shown()
    assert [
        name
        for name, (_, text) in LOADS.items()
        if f"- case-{name}: {text} (Tools:" not in listing
    ] == []
    assert listing.count("- case-") == len(LOADS)


def test_the_client_offers_writing_tools_to_the_same_agents(each_claude, blank):
    cases = WRITERS | READERS
    install(
        blank,
        {name: definition(fields, prompt="<NAME>") for name, fields in cases.items()},
    )
    calls = [agent(f"case-{name}", "Go.", run_in_background=False) for name in cases]
    run = each_claude.session(
        blank,
        {"main": [*calls, "Done."]} | {f"<case-{name}>": ["Done."] for name in cases},
    )
    offered = {name: run.steps_of(f"<case-{name}>")[0]["tools"] for name in cases}
    assert [name for name in cases if {*offered[name]} & {*WRITING_TOOLS}] == list(
        WRITERS
    )
