from gates.clients.claude.agents.rules import reviewer_errors


def test_a_missing_reviewer_that_gates_ships_points_to_init():
    (error,) = reviewer_errors("gates-pii-auditor", [])
    assert " init`" in error


def test_notes_are_not_called_definitions(blank):
    blank.write({"README.md": "Hello\n"})
    assert (
        blank.gates("lint-agents", "README.md").stdout
        == "No agent definitions in README.md.\n"
    )


def test_only_a_commit_is_called_blocked(blank):
    blank.commit({".claude/agents/a.md": "No frontmatter\n"})
    hook = ("lint-agents", "--staged", ".claude/agents/a.md")
    assert "Commit blocked" not in blank.gates(*hook, code=1).stdout
    assert (
        "Commit blocked"
        in blank.gates(*hook, code=1, env={"GIT_INDEX_FILE": ".git/index"}).stdout
    )
