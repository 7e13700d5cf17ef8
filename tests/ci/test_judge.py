"""Which version of gates judges."""

import pytest

from gates.ci.judge import pinned_requirement
from gates.repo.git import Repo
from gates.setup.entries import husky, lefthook
from gates.trust.hook_configs import Pin
from tests.ci.host import ACTION
from tests.world import FEATURE

CONFIG = ".pre-commit-config.yaml"


def pinned(url, rev, hook="review-gate"):
    return f"repos:\n- {{repo: '{url}', rev: '{rev}', hooks: [{{id: {hook}}}]}}\n"


PREK = """\
[[repos]]
repo = "https://a.example/g"
rev = "v1"
hooks = [{ id = "review-gate" }]
"""
LEFTHOOK, HUSKY = "lefthook.yml", "web/.husky/pre-commit"
PIN = Pin("https://a.example/g", "v1")
FROM_A = "git+https://a.example/g@v1"


@pytest.mark.parametrize(
    ("files", "package"),
    [
        ({CONFIG: pinned("https://a.example/g", "v1")}, FROM_A),
        ({CONFIG: pinned("https://a.example/g", "v1", "push-gate")}, FROM_A),
        ({CONFIG: pinned("git@a.example:g", "v1")}, FROM_A),
        ({".pre-commit-config.yml": pinned("https://a.example/g", "v1")}, FROM_A),
        ({"prek.toml": PREK}, FROM_A),
        ({LEFTHOOK: lefthook.with_gates(LEFTHOOK, "", PIN)}, FROM_A),
        ({HUSKY: husky.with_gates(HUSKY, "", PIN)}, FROM_A),
        ({CONFIG: "repos:\n- {repo: local, hooks: [{id: review-gate}]}\n"}, None),
        ({CONFIG: pinned("https://a.example/g", "v1", "ruff")}, None),
        ({CONFIG: "repos: []\n"}, None),
        ({}, None),
    ],
)
def test_only_the_bases_pin_counts(blank, files, package):
    base = blank.commit(files)
    blank.commit({CONFIG: pinned("https://b.example/g", "v2")})
    with Repo(str(blank.path)) as repo:
        assert pinned_requirement(repo, base) == package


def pin_on_main(shop, url, rev):
    shop.commit({CONFIG: pinned(url, rev)})
    shop.git("push", "-q", "--no-verify", "origin", "HEAD:main")


def test_the_action_is_not_installed_twice(github, shop):
    pin_on_main(shop, f"{ACTION.repo}.git", ACTION.rev)
    shop.commit({"README.md": "# Shop\n"})
    assert "the base pins git+https" in github.check(github.open(shop), code=0).log


def test_any_other_ci_gives_the_range(shop):
    shop.commit(FEATURE)
    shop.gates("ci", "main..HEAD", code=1)
    shop.gates("ci", "main..main")
    assert "BASE..TIP" in shop.gates("ci", code=2).stderr
    assert "BASE..TIP" in shop.gates("ci", "main", code=2).stderr


@pytest.mark.managers
def test_the_action_installs_itself_and_then_the_bases_pin(github, shop, package):
    pin_on_main(shop, *package)
    tip = shop.commit({**FEATURE, CONFIG: pinned("file:///nowhere", "v9")})
    github.installs = True
    pull = github.open(shop)
    failed = github.check(pull, code=1)
    assert f"the base pins git+{package[0]}@{package[1]}" in failed.log
    assert "::error" in failed.log and tip[:7] in failed.summary
    github.review(pull, "bob-gh")
    github.check(pull, code=0)


@pytest.mark.managers
def test_a_pin_that_cannot_be_installed_decides_nothing(shop):
    base = shop.commit({CONFIG: pinned("file:///nowhere", "v9")})
    assert "Cannot install" in shop.gates("ci", f"{base}..HEAD", code=3).stderr
