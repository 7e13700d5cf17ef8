import json
from pathlib import Path

import pytest
import yaml

from gates.change.change import staged_change
from gates.explain.sarif import Result, sarif
from gates.pii.gate import check_change
from gates.repo.git import Repo
from tests.pii.made_up import DAY, NINE, SSN
from tests.world import POLICY

LEAK = f'owner = "{SSN}"\n'
ALLOW = POLICY + '[pii]\nallow = ["data/**"]\n'
CONFIG = """\
repos:
  - repo: local
    hooks:
      - id: pii-gate
        name: pii
        entry: gates pii
        language: system
        require_serial: true
        exclude: ^vendor/
"""


def places(clone, *args, code=1, **options):
    return [
        f"{f['path']}:{f['line']}"
        for f in clone.gates("pii", "--json", *args, code=code, **options).json[
            "findings"
        ]
    ]


def test_clean(blank):
    blank.stage(
        {
            "a.py": "x = 1\n",
            "a.bin": bytes(20) + LEAK.encode(),
            ".reviews/ab/c.json": LEAK,
        }
    )
    for args in ([], ["--all"], ["."]):
        assert blank.gates("pii", *args).output == "PII audit clean.\n"


def test_only_added_lines_of_the_index_count(blank):
    blank.commit(
        {"a.py": LEAK, "moved.py": "# moved\n" + LEAK, "b.csv": f"id,ssn\n1,{NINE}\n"}
    )
    blank.git("mv", "moved.py", "new.py")
    blank.stage(
        {"a.py": f"import os\n{LEAK}{LEAK}", "b.csv": f"id,ssn\n1,{NINE}\n2,{NINE}\n"}
    )
    blank.write({"a.py": "", "new.py": LEAK * 2})
    assert places(blank) == ["a.py:3", "b.csv:3"]
    assert places(blank, "--all") == [
        "a.py:2",
        "a.py:3",
        "b.csv:2",
        "b.csv:3",
        "new.py:2",
    ]
    assert places(blank, "a.py", "new.py") == ["new.py:1", "new.py:2"]


def test_paths_are_relative_to_the_folder(blank):
    blank.write(
        {
            "src/a.py": LEAK,
            "src/tests/a.py": LEAK,
            "src/ignored.py": LEAK,
            ".gitignore": "ignored.py",
        }
    )
    assert places(blank, ".", "a.py", cwd="src") == ["src/a.py:1", "src/tests/a.py:1"]
    assert places(blank, "tests", cwd="src", code=0) == ["src/tests/a.py:1"]
    assert "There is no file nope" in blank.gates("pii", "nope", code=2).stderr
    assert "outside this repository" in blank.gates("pii", "..", code=2).stderr


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_shipped_hook(blank, runner):
    manifest = yaml.safe_load(
        (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    )
    hooks = [
        hook | {"language": "system", "additional_dependencies": []}
        for hook in manifest
        if hook["id"] == "pii-gate"
    ]
    blank.commit(
        {
            ".pre-commit-config.yaml": yaml.safe_dump(
                {"repos": [{"repo": "local", "hooks": hooks}]}
            )
        }
    )
    blank.run(runner, "install", code=0)
    blank.stage({"tests/a.py": LEAK})
    assert "MED" in blank.run("git", "commit", "-m", "Only a notice", code=0).output
    blank.stage({"--help": LEAK})
    assert "--help:1" in blank.run("git", "commit", "-m", "An odd name", code=1).output


def test_many_files(blank):
    blank.stage({f"{number}.py": "x" for number in range(60)} | {"59.py": LEAK})
    assert places(blank) == places(blank, "--all") == ["59.py:1"]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them(blank, encoding, newline):
    blank.stage({"A.CSV": f"DOB,name{newline}{DAY},Zoë\0{newline}".encode(encoding)})
    assert places(blank) == ["A.CSV:2"]


def test_no_output_holds_a_value(blank):
    blank.stage({f"{SSN} \x1b[2J.py": LEAK})
    with Repo(str(blank.path)) as repo:
        outputs = [check_change(repo, staged_change(repo))[1]]
    outputs += [
        blank.gates("pii", *form, code=1).output
        for form in ([], ["--json"], ["--sarif"])
    ]
    for output in outputs:
        assert "***-**-8726" in output and SSN not in output and "\x1b" not in output


def test_sarif():
    results = [
        Result("a", "error", "[x](y) {0}", "a b/\udcff.py", 3),
        Result("b", "note", "general"),
    ]
    first, second = json.loads(sarif("gates", results))["runs"][0]["results"]
    place = {"artifactLocation": {"uri": "a%20b/%FF.py"}, "region": {"startLine": 3}}
    assert first["locations"] == [{"physicalLocation": place}]
    assert first["message"]["text"] == r"\[x\](y) {{0}}"
    assert "locations" not in second


def test_the_policy_is_the_bases(blank):
    blank.commit({".gates/policy.toml": POLICY})
    blank.stage({".gates/policy.toml": ALLOW, "data/a.py": LEAK})
    assert places(blank) == ["data/a.py:1"]
    blank.git("commit", "-qm", "Allow", ".gates")
    assert places(blank, code=0) == []


def test_bypass(blank):
    blank.commit({".gates/policy.toml": "broken"})
    blank.stage({"a.py": LEAK})
    blank.gates("pii", code=3)
    assert (
        blank.gates("pii", "--json", env={"GATES_BYPASS": "outage"}).json["outcome"]
        == "bypassed"
    )
    assert "outage" in (blank.path / ".git/gates/events.jsonl").read_text()


def test_an_amend_is_judged_against_its_parent(blank):
    blank.commit({"a.py": LEAK})
    blank.commit({"a.py": ""})
    blank.install_hook("pre-commit", "exec gates pii")
    blank.stage({"a.py": LEAK + "x = 1\n"})
    blank.run("git", "commit", "-m", "Again", code=1)
    blank.git("commit", "--amend", "-m", "Keep it")
    blank.commit({"b.py": LEAK})
    assert (
        "b.py:1"
        in blank.run("git", "commit", "--amend", "-m", "Still there", code=1).output
    )


def test_a_merge_adds_only_what_neither_side_had(blank):
    blank.commit({"a.py": "base\n"})
    blank.git("switch", "-qc", "side")
    blank.commit({"a.py": LEAK, "b.py": LEAK})
    blank.git("switch", "-q", "main")
    blank.commit({"a.py": "ours\n"})
    blank.run("git", "merge", "side", code=1)
    blank.stage({"a.py": f"ours\n{LEAK}new_{LEAK}"})
    assert places(blank) == ["a.py:3"]


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_as_a_hook(blank, runner):
    blank.commit({".pre-commit-config.yaml": CONFIG, "old.py": LEAK, "a.py": ""})
    blank.run(runner, "install", code=0)
    blank.stage({"old.py": LEAK + "x = 1\n", "vendor/a.py": LEAK})
    blank.run(runner, "run", "-v", "pii-gate", code=0)
    blank.run(runner, "run", "--files", "old.py", code=1)
    blank.git("commit", "-m", "Adds none")
    blank.stage({"a.py": LEAK})
    assert "a.py:1" in blank.run(runner, "run", code=1).output
    assert "a.py:1" in blank.run("git", "commit", "-am", "Adds one", code=1).output
    assert "old.py:1" in blank.run(runner, "run", "--all-files", code=1).output


def test_the_gate_gives_notice_and_asks_only_about_files_with_a_value(blank):
    blank.stage({"tests/a.py": LEAK, "vendor/a.py": LEAK, "clean.py": "x = 1\n"})
    asked = []

    def wanted(path):
        asked.append(path)
        return path != "vendor/a.py"

    with Repo(str(blank.path)) as repo:
        passed, message = check_change(repo, staged_change(repo), wanted)
    assert passed and "tests/a.py:1" in message and "vendor" not in message
    assert asked == ["tests/a.py", "vendor/a.py"]
