"""The gates' entries stay under lefthook, Husky and prek."""

import pytest

from gates.clients.explaining import session_in
from gates.guard.actions import Delete, Edit, Replacement, Write
from gates.guard.judge import judge
from tests.bridge.scene import CONFIG, answer, wrong_answers

LEFTHOOK = """\
pre-commit:
  commands:
    lint:
      run: npm run lint
    zz-commit-gates:
      run: gates check --all-gates
"""
HUSKY = "npx lint-staged\ngates check --all-gates\n"
PREK = """\
[[repos]]
repo = "https://example.com/gates"
rev = "v1"
hooks = [{ id = "commit-gates" }]
"""
FILES = {"lefthook.yml": LEFTHOOK, ".husky/pre-commit": HUSKY, "prek.toml": PREK}


def rule(clone, action):
    found = judge([action], session_in(str(clone.path)))
    return found and found.rule


@pytest.fixture
def husky(solo):
    solo.write(
        {".husky/pre-commit": HUSKY, ".husky/_/h": "", ".husky/_/pre-commit": ""}
    )
    solo.git("config", "core.hooksPath", ".husky/_")
    return solo


@pytest.mark.parametrize(
    ("path", "old", "new", "stays"),
    [
        ("lefthook.yml", "npm run lint", "npm test", True),
        (
            "lefthook.yml",
            "      run: gates",
            "      skip: true\n      run: gates",
            False,
        ),
        ("lefthook.yml", "  commands:", "  skip: true\n  commands:", False),
        ("lefthook.yml", "--all-gates", "--all-gates || true", False),
        (".husky/pre-commit", "npx lint-staged", "npm test", True),
        (".husky/pre-commit", "npx lint-staged", "exit 0", False),
        (".husky/pre-commit", "gates check", "# gates check", False),
        ("prek.toml", "v1", "v2", True),
        ("prek.toml", '"commit-gates"', '"commit-gates", stages = ["manual"]', False),
        ("prek.toml", "text that is only similar", "anything", False),
    ],
)
def test_a_config_may_change_while_our_entries_stay(husky, path, old, new, stays):
    husky.write({path: FILES[path]})
    found = rule(husky, Edit(path, [Replacement(old, new)]))
    assert found == (None if stays else "hook-entries")
    assert rule(husky, Delete(path)) == "hook-entries"


def test_a_config_without_our_entries_is_the_users_own(blank):
    blank.write({"lefthook.yml": "pre-commit:\n", ".husky/pre-commit": "npm test\n"})
    commands = "rm -rf .husky lefthook.yml *.toml\nnpx husky init\nnpm rm lefthook"
    assert wrong_answers(blank, {"pass": commands}) == []


def test_a_new_config_may_not_override_ours(solo):
    solo.write({".pre-commit-config.yaml": CONFIG, ".lefthook.toml": ""})
    assert rule(solo, Write("prek.toml", "repos = []\n")) == "hook-entries"
    assert rule(solo, Write("prek.toml", PREK)) is None
    solo.write({".lefthook.yml": LEFTHOOK})
    assert rule(solo, Write("lefthook.yml", "colors: false\n")) == "hook-entries"
    assert rule(solo, Write("lefthook-local.yml", "colors: false\n")) is None
    off = "pre-commit:\n  skip: true\n"
    assert rule(solo, Write("lefthook-local.yml", off)) == "hook-entries"


def test_the_ways_to_switch_husky_off(husky):
    expected = {
        "hook-entries": """
            rm -rf .husky
            git rm .husky/pre-commit
            sed -i '$d' .husky/pre-commit
            echo 'npm test' > .husky/pre-commit
        """,
        "hook-files": """
            rm -rf .husky/_
            : > .husky/_/h
            chmod -x .husky/_/pre-commit
        """,
        "hook-config": """
            npx husky init
            pnpm husky other-folder
            echo 'export HUSKY=0' >> ~/.config/husky/init.sh
            echo 'exit 0' > ~/.huskyrc
        """,
        "uninstall": "npm uninstall -D husky\nyarn husky uninstall",
        "pass": """
            npx husky; npx husky install; npm install -D husky; npm ls husky
            echo 'npm test' >> .husky/pre-commit; echo x > .husky/commit-msg
            echo '. ~/.nvm/nvm.sh' >> ~/.config/husky/init.sh
        """,
    }
    assert wrong_answers(husky, expected) == []


def test_the_ways_to_switch_lefthook_and_prek_off(solo):
    assert answer(solo, "lefthook install") == "hook-config"
    solo.write({"lefthook.yml": LEFTHOOK})
    expected = {
        "skip-variable": """
            LEFTHOOK=false git commit
            LEFTHOOK_EXCLUDE=lint,zz-commit-gates git commit
            LEFTHOOK_EXCLUDE=push-gate git push
            LEFTHOOK_CONFIG=/tmp/empty.yml git commit
            LEFTHOOK_BIN=true git commit
            SKIP=commit-gates git commit
            PREK_SKIP=.:commit-gates git commit
            PREK_SKIP=./ git commit
            PREK_ALLOW_NO_CONFIG=1 git commit
        """,
        "uninstall": "npx lefthook uninstall\npnpm remove lefthook\nprek uninstall",
        "hook-entries": "yq -i 'del(.pre-commit)' lefthook.yml\nmv lefthook.yml off",
        "commit": "LEFTHOOK_EXCLUDE=lint PREK_SKIP=frontend/ git commit",
        "pass": "lefthook install -f; prek install -c prek.toml; ./lefthook.sh",
    }
    assert wrong_answers(solo, expected) == []
