import sys

import pytest

from gates.change.change import staged_change
from gates.clients.agents_gate import check_change
from gates.repo.git import Repo
from tests.agents.cases import READ_ONLY, definition
from tests.scenes import built_once

POLICY = ".gates/policy.toml"
QA, HELPER = ".claude/agents/qa.md", ".claude/agents/helper.md"
WRITER = definition("tools: Read, Write\nmodel: opus\nmaxTurns: 5", name="qa-reviewer")


def policy(name="qa-reviewer"):
    return f'version = 1\n[[rule]]\nwhen = "tests-and-code"\nagents = ["{name}"]\n'


@pytest.fixture
@built_once
def project(blank):
    blank.commit({POLICY: policy(), QA: definition(name="qa-reviewer")})
    return blank


def found(clone, *args, code=0, **options):
    findings = clone.gates("lint-agents", "--json", *args, code=code, **options).json[
        "findings"
    ]
    return [(finding["path"], finding["rule"]) for finding in findings]


def test_a_clean_project(project):
    assert project.gates("lint-agents").stdout == "Agent definitions are fine.\n"


def test_the_hook_blocks_a_commit_and_a_bypass_passes(project):
    project.install_hook("pre-commit", "exec gates lint-agents --staged")
    project.stage({QA: WRITER})
    refused = project.run("git", "commit", "-m", "Loosen", code=1)
    assert (
        f"{QA}:4: error: The reviewer qa-reviewer can write or spawn through Write."
        in refused.output
    )
    project.git("commit", "-m", "Loosen", env={"GATES_BYPASS": "trying something out"})


def test_the_hook_reads_the_index(project):
    project.stage({QA: WRITER})
    project.write({QA: definition(name="qa-reviewer")})
    assert found(project, "--staged", code=1) == [(QA, "can-write")]
    assert found(project) == []


def test_the_hook_is_silent_about_files_that_did_not_change(project):
    project.commit({HELPER: "No frontmatter.\n"})
    project.stage({QA: definition(name="qa-reviewer", prompt="Look harder.")})
    assert project.gates("lint-agents", "--staged").output == ""
    project.commit({QA: WRITER})
    project.stage({"app.py": "a = 1\n", "docs/agents/page.md": "# Agents\n"})
    assert project.gates("lint-agents", "--staged").output == ""
    assert found(project, "--staged", HELPER, code=1) == [
        (HELPER, "not-loaded"),
        (QA, "can-write"),
    ]


def test_an_amend_is_judged_with_the_commit_it_replaces(project):
    project.commit({QA: WRITER})
    with Repo(str(project.path)) as repo:
        assert check_change(repo, staged_change(repo)) == (True, "")
        passed, message = check_change(repo, staged_change(repo, amend=True))
        assert not passed and "through Write" in message


def test_deleting_a_reviewer_is_blocked_unless_the_policy_lets_go(project):
    project.stage({QA: None})
    assert found(project, "--staged", code=1) == [(POLICY, "missing-reviewer")]
    project.stage(
        {POLICY: policy() + '[reviewer.qa-reviewer]\ncommand = ["./review"]\n'}
    )
    assert found(project, "--staged") == []


def test_a_misspelt_reviewer_gets_the_nearest_name(project):
    project.stage({POLICY: policy("qa-reveiwer")})
    assert (
        'Did you mean "qa-reviewer"?'
        in project.gates("lint-agents", "--staged", code=1).stdout
    )


def test_a_broken_policy_is_undecided(project):
    project.stage({POLICY: "version = "})
    assert POLICY in project.gates("lint-agents", "--staged", code=3).stderr


def test_without_a_policy_only_default_reviewers_that_exist_are_checked(blank):
    blank.stage({HELPER: definition(name="helper")})
    assert found(blank, "--staged") == []
    blank.stage({QA: WRITER.replace("qa-reviewer", "gates-qa-engineer")})
    assert found(blank, "--staged", code=1) == [(QA, "can-write")]


def test_two_files_with_one_name(project):
    project.commit({HELPER: definition(name="helper")})
    project.stage({".claude/agents/more/z.md": definition(name="helper")})
    assert found(project, "--staged", code=1) == [
        (".claude/agents/more/z.md", "duplicate-name")
    ]


def test_notes_pass_but_a_wrong_extension_does_not(project):
    project.stage(
        {
            ".claude/agents/README.md": "# Ours\n",
            ".claude/agents/a.MD": definition(name="a"),
        }
    )
    assert found(project, "--staged", code=1) == [(".claude/agents/a.MD", "not-loaded")]


@pytest.mark.parametrize(
    ("text", "is_note"),
    [
        ("# How we name things\n\nname: short\n", True),
        ("---\ntitle: Checklist\ndescription: What to look for\n---\nText\n", True),
        ("\ufeffText\r\n\r\n---\r\nname: a\r\ndescription: b\r\n---\r\n", True),
        ("", True),
        ("---\nname: helper\ntools: Read\n---\nIt has no description.\n", False),
        ("\n---\nname: helper\ndescription: It opens a line late.\n---\n", False),
    ],
)
def test_in_a_subfolder_only_what_poses_as_an_agent_must_load(project, text, is_note):
    path = ".claude/agents/notes/checklist.md"
    project.stage({path: text})
    expected = [] if is_note else [(path, "not-loaded")]
    assert found(project, "--staged", code=len(expected)) == expected


def test_the_commit_gate_finds_a_definition_behind_a_link(project):
    project.write({QA: None, "qa.txt": definition(name="qa-reviewer")})
    (project.path / QA).symlink_to("../../qa.txt")
    project.git("add", ".")
    project.commit()
    project.stage({"qa.txt": WRITER})
    with Repo(str(project.path)) as repo:
        assert not check_change(repo, staged_change(repo))[0]


def test_a_subfolder_cannot_hold_a_writing_copy_of_a_reviewer(project):
    project.stage({f"web/{QA}": WRITER})
    assert (
        found(project, "--staged", code=1)
        == found(project, code=1)
        == [(f"web/{QA}", "can-write")]
    )


def test_links_are_followed_and_cannot_loop(blank):
    blank.write(
        {
            POLICY: policy(),
            "shared/qa.md": definition(name="qa-reviewer"),
            ".claude/settings.json": "{}",
        }
    )
    for link, target in {
        ".claude/agents": "../shared",
        "shared/again": ".",
        "shared/self.md": "self.md",
    }.items():
        (blank.path / link).symlink_to(target)
    blank.git("add", ".")
    assert found(blank, "--staged") == found(blank) == []
    blank.commit()
    blank.stage({"shared/qa.md": WRITER})
    assert (
        found(blank, "--staged", code=1) == found(blank, code=1) == [(QA, "can-write")]
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            definition(f"{READ_ONLY}\nmaxturns: 3"),
            'field maxturns. Did you mean "maxTurns"?',
        ),
        (definition(f"{READ_ONLY}\nallowed-tools: Read"), 'Did you mean "tools"?'),
        (
            definition("tools: read\nmaxTurns: 3"),
            'Unknown tool read. Did you mean "Read"?',
        ),
        (definition("model: sonet\nmaxTurns: 3"), 'Did you mean "sonnet"?'),
        (definition("model: claude-opus-4-1"), "[no-max-turns]"),
        (
            definition("maxTurns: 3", description="A read-only critic."),
            "[not-read-only]",
        ),
        (definition("maxTurns: 3\n# --- tools\ntools: Read"), "inside line 5"),
        ("\ufeff" + definition(), "[byte-order-mark]"),
    ],
)
def test_warnings_do_not_block(project, text, words):
    project.stage({HELPER: text})
    warning, totals = project.gates("lint-agents", "--staged").stdout.splitlines()
    assert words in warning
    assert totals.startswith("0 errors and 1 warning")


def test_plugin_agents(project):
    lossy, broken = "kit/agents/a.md", "kit/agents/b.md"
    project.stage(
        {
            "kit/.claude-plugin/plugin.json": "{}",
            lossy: definition(f"{READ_ONLY}\npermissionMode: plan"),
        }
    )
    project.stage({broken: "Just a prompt.\n"})
    expected = [
        (lossy, "lost-in-plugin"),
        (broken, "no-frontmatter"),
        (broken, "no-max-turns"),
    ]
    assert found(project, "--staged") == found(project) == expected


def test_instructions_that_name_a_missing_reviewer(project):
    project.write(
        {
            "CLAUDE.md": "Ask `qa-reviewer`, a peer-reviewer\n"
            "and the qa-revisor-reviewer agent.\n"
        }
    )
    warning, _ = project.gates("lint-agents").stdout.splitlines()
    assert warning.startswith(
        "CLAUDE.md:2: warning: No agent is named qa-revisor-reviewer. "
        'Did you mean "qa-reviewer"'
    )


def test_roster_and_shadowing(project, alice):
    (alice.home / ".claude/agents").mkdir(parents=True)
    (alice.home / QA).write_text(WRITER)
    project.write({HELPER: definition("", name=r'"a\e[2Jb"')})
    assert (QA, "shadows-user") in found(project)
    rows = [
        " ".join(line.split()[:-1])
        for line in project.gates("lint-agents", "--roster").stdout.splitlines()[1:]
    ]
    assert rows == [
        r"a\x1b[2Jb project - - yes: all tools",
        "qa-reviewer project (reviewer) sonnet 20 no",
        "qa-reviewer user (shadowed) opus 5 yes: Write",
    ]
    agents = project.gates("lint-agents", "--roster", "--json").json["agents"]
    assert [agent["can_write"] for agent in agents] == [True, False, True]


def test_paths_choose_the_files(project):
    project.write(
        {QA: WRITER, HELPER: definition(name="helper"), "drafts/a.md": "Draft.\n"}
    )
    assert found(project, "helper.md", cwd=".claude/agents") == []
    assert (
        found(project, project.path / QA, code=1)
        == found(project, ".claude/", code=1)
        == [(QA, "can-write")]
    )
    assert found(project, "drafts", code=1) == [("drafts/a.md", "not-loaded")]
    assert (
        "nowhere.md is not a .md file"
        in project.gates("lint-agents", "nowhere.md", code=2).stderr
    )


def test_paths_need_no_repository(project):
    project.write({"../loose/a.md": "Draft.\n"})
    assert found(project, ".", cwd="../loose", code=1) == [("a.md", "not-loaded")]


def test_checking_one_plain_reviewer_imports_no_yaml(project):
    project.write({HELPER: definition("tools: [Read]", name="helper")})
    check = (
        "import sys; from gates.clients.claude.agents import files, rules;"
        "print(rules.reviewer_errors('qa-reviewer', files.in_work_tree('.')),"
        "'yaml' in sys.modules)"
    )
    assert project.run(sys.executable, "-c", check).stdout == "[] False\n"
