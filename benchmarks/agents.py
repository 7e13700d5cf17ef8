"""The agents gate: commits with and without an agent in them, and a large roster."""

import tempfile

from benchmarks.timing import against_python, show
from tests.agents.cases import definition
from tests.world import BIN, FEATURE, PANEL, POLICY, Machine


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = Machine(f"{folder}/home", "alice").new_repo(f"{folder}/project")
        panel = {f".claude/agents/{name}.md": definition(name=name) for name in PANEL}
        clone.commit({".gates/policy.toml": POLICY, **panel})
        hook = [BIN / "gates", "lint-agents", "--staged"]
        clone.stage(FEATURE)
        show("agents-gate, no agent changed", against_python(clone, hook))
        clone.stage({".claude/agents/helper.md": definition(name="helper")})
        show("agents-gate, one agent changed", against_python(clone, hook))
        fields, prompt = (
            "tools: [Read, Grep]\nmaxTurns: 9",
            "Check each line of the change.\n" * 200,
        )
        clone.commit(
            {
                f".claude/agents/{n}.md": definition(
                    fields, f"agent-{n}", prompt=prompt
                )
                for n in range(1000)
            }
        )
        clone.stage({"src/more.py": "a = 1\n"})
        show("agents-gate, no agent changed, 1,000 agents", against_python(clone, hook))
        show(
            "gates lint-agents, 1,000 agents of 6 KB",
            against_python(clone, hook[:2], runs=5),
        )


if __name__ == "__main__":
    main()
