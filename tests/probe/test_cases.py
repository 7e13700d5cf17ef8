"""The usual cases, with each runner and the command that `gates init` gives it."""

from pathlib import Path
from typing import NamedTuple

import pytest

from tests.probe.projects import (
    COMMANDS,
    NEW,
    OLD,
    need,
    probe,
    probe_within,
    start,
    survivors,
)


class Project(NamedTuple):
    command: tuple
    base: dict
    path: str
    old: str
    new: str  # Line 2 is an `if`, and line 3 its branch.
    test_path: str
    test: str  # BODY is filled in.
    check: str
    every_other_run: str  # fails; MARK is a file outside the project
    hang: str

    def tested(self, *body):
        return {self.test_path: self.test.replace("BODY", "\n    ".join(body))}

    def checking(self, *amounts):
        return self.tested(
            *(self.check % (amount, 0 if amount > 100 else 5) for amount in amounts)
        )


JS_TEST = 'test("fee", () => {\n    BODY\n});\n'


def braces(head, condition="(amount > 100)", end=";"):
    return (
        f"{head} {{\n  return 5{end}\n}}\n",
        f"{head} {{\n  if {condition} {{\n    return 0{end}\n  }}\n"
        f"  return 5{end}\n}}\n",
    )


def script(command, imports):
    return Project(
        command,
        {"package.json": "{}"},
        "src/shop.js",
        *braces("exports.fee = (amount) =>"),
        "test/shop.test.js",
        f'const {{ fee }} = require("../src/shop");\n{imports}\n{JS_TEST}',
        'require("assert").equal(fee(%d), %d);',
        'const fs = require("fs"); fs.appendFileSync("MARK", "x");'
        'if (fs.statSync("MARK").size % 2) throw Error();',
        "for (;;);",
    )


PROJECTS = {
    "pytest": Project(
        COMMANDS["pytest"],
        {"src/shop/__init__.py": ""},
        "src/shop/fees.py",
        OLD,
        NEW,
        "tests/test_shop.py",
        "import os, time\nfrom shop.fees import fee\n\n\ndef test_fee():\n    BODY\n",
        "assert fee(%d) == %d",
        "open('MARK', 'ab', 0).write(b'x'); assert os.path.getsize('MARK') % 2",
        "time.sleep(600)",
    ),
    "node": script(("node", "--test", "{tests}"), 'const test = require("node:test");'),
    "jest": script(COMMANDS["jest"], ""),
    "vitest": script(COMMANDS["vitest"], "")._replace(
        old=braces("export const fee = (amount) =>", end="")[0],
        new=braces("export const fee = (amount) =>", end="")[1],
        test='import { test } from "vitest";\nimport { fee } from "../src/shop";\n'
        + JS_TEST,
    ),
    "cargo": Project(
        COMMANDS["cargo"],
        {
            "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n'
            "[lib]\ndoctest = false\ntest = false\n"
        },
        "src/lib.rs",
        *braces("pub fn fee(amount: u32) -> u32", "amount > 100"),
        "tests/shop.rs",
        "#[test]\nfn fee() {\n    BODY\n}\n",
        "assert_eq!(shop::fee(%d), %d);",
        'assert!(std::fs::remove_file("MARK").is_ok()'
        ' || std::fs::write("MARK", "").is_err());',
        "loop { std::thread::park() }",
    ),
    "go": Project(
        COMMANDS["go"],
        {"go.mod": "module shop\n", "doc.go": "package shop\n"},
        "shop.go",
        *braces("package shop; func fee(amount int) int", "amount > 100", ""),
        "shop_test.go",
        'package shop\nimport ("os"; "testing")\nvar _ = os.Args\n'
        "func TestFee(t *testing.T) {\n    BODY\n}\n",
        "if fee(%d) != %d { t.Fail() }",
        'if os.Remove("MARK") != nil { os.WriteFile("MARK", nil, 0o600); t.Fail() }',
        "select {}",
    ),
}


NEED_TOOLS = [
    pytest.param(name, marks=pytest.mark.managers)
    for name in PROJECTS
    if name != "pytest"
]


@pytest.fixture(params=["pytest", *NEED_TOOLS])
def project(request, blank):
    if request.param != "pytest":
        tool = Path(need(blank, request.param))
        if request.param in ("jest", "vitest"):
            need(blank, "node")
            (blank.path / "node_modules").symlink_to(
                next(p for p in tool.resolve().parents if p.name == "node_modules")
            )
    return PROJECTS[request.param]


def changed(clone, project, tests, budget=600):
    base = project.base | {project.path: project.old}
    return start(
        clone, base, {project.path: project.new} | tests, project.command, budget
    )


def test_good_tests_leave_no_survivor(blank, project):
    result = probe(changed(blank, project, project.checking(100, 101)))
    assert (result["fails_on_base"], result["base_loads"], result["survivors"]) == (
        True,
        True,
        [],
    )
    assert (
        result["hunks"]["caught"],
        result["breaks"]["caught"],
        result["breaks"]["unknown"],
    ) == (1, 3, 0)


def test_a_test_that_passes_on_the_old_code_is_told_and_may_be_a_refactoring(
    blank, project
):
    result = probe(changed(blank, project, project.checking(1)))
    assert (result["fails_on_base"], survivors(result)) == (False, [(project.path, 2)])
    assert "right for a pure refactoring" in blank.gates("probe").stdout


def test_a_new_module_is_broken_line_by_line_and_its_missed_branch_found(
    blank, project
):
    change = {project.path: project.new} | project.checking(100)
    base = project.base | ({project.path: "\n"} if project.path.endswith(".rs") else {})
    result = probe(start(blank, base, change, project.command, 600))
    assert (result["fails_on_base"], result["base_loads"]) == (True, False)
    assert (result["hunks"]["unknown"], result["hunks"]["caught"]) == (1, 0)
    assert survivors(result) in ([(project.path, 2)], [(project.path, 3)])


def test_a_flaky_test_proves_nothing(blank, project, tmp_path):
    tests = project.tested(
        project.every_other_run.replace("MARK", str(tmp_path / "mark"))
    )
    result = probe(changed(blank, project, tests))
    assert (result["status"], result["fails_on_base"], result["survivors"]) == (
        "flaky",
        None,
        [],
    )


def test_a_hung_test_proves_nothing(blank, project, monkeypatch):
    changed(blank, project, project.tested(project.hang))
    result = probe_within(0.5, blank, monkeypatch, project.command)
    assert (result["status"], result["fails_on_base"], result["survivors"]) == (
        "timeout",
        None,
        [],
    )
