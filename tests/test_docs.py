"""The docs say what the program does. Run this module to rewrite docs/commands.md."""

import re
import shlex
import tomllib

import pytest
import yaml

from gates import __version__
from gates.cli import COMMANDS, command_parser
from gates.trust.policy import parse_policy
from tests.world import ROOT, Clone

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )


def reference():
    sections = [
        f"## gates {name}\n\n```text\n{command_parser(name).format_help()}```\n"
        for name in COMMANDS
    ]
    head = (
        "# Commands\n\nEach command's `--help`. "
        "The exit codes are in [how gates decides](decision.md).\n"
    )
    return "\n".join([head, *sections])


def words_by_section(text):
    """argparse wraps and punctuates differently in each Python."""
    return [set(re.findall(r"[\w-]+", section)) for section in text.split("\n## ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_shows_the_real_block_message(solo):
    solo.stage({"src/tax.py": "x = 1\n", "tests/test_tax.py": "y = 1\n"})
    assert solo.gates("check", code=1).stderr == blocks(ROOT / "README.md", "text")[0]


@pytest.mark.managers
def test_the_tutorial_works_as_written(alice, tmp_path):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text())
    first, *lines = "".join(blocks).splitlines()
    Clone(tmp_path, alice).run("sh", "-c", first, code=0)
    shop = Clone(tmp_path / "shop", alice)
    assert sum(line.endswith("# blocked") for line in lines) == 3
    for line in lines:
        shop.run("sh", "-c", line, code=1 if line.endswith("# blocked") else 0)


def test_the_setup_page_names_every_hook():
    page = (ROOT / "docs/setup.md").read_text()
    manifest = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [hook["id"] for hook in manifest if hook["id"] not in page] == []


def test_the_command_reference_is_current():
    written = (ROOT / "docs/commands.md").read_text()
    assert words_by_section(written) == words_by_section(reference())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_that_parses(name):
    examples = re.findall(
        rf"gates {name}\b((?:\"[^\"]*\"|\S#|[^#&>|)\n])*)",
        command_parser(name).description.split("Example")[1],
    )
    assert examples
    for example in examples:
        assert command_parser(name).parse_args(shlex.split(example)).run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.is_file(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_policies_parse(page):
    for policy in blocks(page, "toml"):
        if not policy.startswith("version"):
            policy = f"version = 1\n{policy}"
        assert parse_policy(policy.encode())


def test_the_version_stands_alike_everywhere(blank):
    assert blank.gates("--version").stdout == f"gates {__version__}\n"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["version"] == __version__
    assert f"## {__version__}" in (ROOT / "CHANGELOG.md").read_text()


def test_a_mistyped_command_gets_a_suggestion(blank):
    assert 'Did you mean "review-record"' in blank.gates("review_record", code=2).stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rev", "review-record review"),
        ("review-record --app", "--approve"),
        ("trust re", "remove"),
    ],
)
def test_bash_completes_commands_and_options(blank, typed, offered):
    script = f"""
        eval "$(gates completion bash)"
        COMP_WORDS=(gates {typed}); COMP_CWORD={len(typed.split())}
        _gates; echo "${{COMPREPLY[*]}}"
    """
    assert blank.run("bash", "-c", script).stdout.strip() == offered


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(reference())
