"""Real lefthook, Husky and lint-staged, which tests/setup/install.sh installs."""

import os
import shutil

import pytest

from tests.setup.helpers import (
    CONFIG,
    add_remote,
    adopt,
    blocked_commit,
    doctor,
    printed,
    replace,
    staged,
    state,
)
from tests.world import FEATURE, ROOT, SYSTEM_PATH, Clone

pytestmark = pytest.mark.managers
MODULES = (ROOT / ".tools/managers/node_modules").resolve()
NODE = shutil.which("node")
TIDY = "perl -pi -e 's/ +$//'"
UNTIDY = {**FEATURE, "src/app.py": "def add(a, b):  \n    return a + b\n"}
COUNT = 'echo ran >>"$HOME/runs"'
LEFTHOOK = f"""\
pre-commit:
  jobs:
    - name: count
      run: {COUNT}
  commands:
    tidy:
      glob: "*.py"
      run: {TIDY} {{staged_files}}
      stage_fixed: true
"""
FILES = {
    "lefthook": {"lefthook.yml": LEFTHOOK},
    "husky": {
        ".husky/pre-commit": f"{COUNT}\nlint-staged\n",
        ".husky/pre-push": "cat >/dev/null\n",  # It uses up git's input.
        ".lintstagedrc.json": f'{{"*.py": "{TIDY}"}}',
        "package.json": '{"scripts": {"prepare": "husky"}}',
    },
    "prek": {
        "prek.toml": f"""\
[[repos]]
repo = "local"
hooks = [
  {{ id = "count", name = "count", language = "system", always_run = true,
     entry = '''sh -c '{COUNT}' ''' }},
  {{ id = "tidy", name = "tidy", language = "system", entry = "{TIDY}" }},
]
"""
    },
}
INSTALL = {"lefthook": "lefthook install", "husky": "husky", "prek": "prek install"}


@pytest.fixture(autouse=True)
def tools(alice):
    folder = alice.home / "bin"
    folder.mkdir()
    (folder / "node").symlink_to(NODE)
    (folder / "lefthook").symlink_to(next(MODULES.glob("lefthook-*/bin/lefthook")))
    (folder / "husky").symlink_to(MODULES / "husky/bin.js")
    (folder / "husky-8").symlink_to(MODULES / "husky-8/lib/bin.js")
    (folder / "lint-staged").symlink_to(MODULES / ".bin/lint-staged")
    alice.env["PATH"] += f"{os.pathsep}{folder}"
    return folder


def install(clone, manager):
    clone.run(*INSTALL[manager].split(), code=0)


def project(clone, manager):
    clone.commit(FILES[manager])
    install(clone, manager)
    return clone


def runs(clone):
    path = clone.machine.home / "runs"
    return len(path.read_text().splitlines()) if path.exists() else 0


def still_blocks(clone):
    clone.stage({name: f"{text}# more\n" for name, text in FEATURE.items()})
    assert "needs a review" in clone.run("git", "commit", "-m", "More", code=1).output
    clone.git("reset", "-q", "--hard")


@pytest.mark.parametrize("manager", FILES)
def test_from_init_to_uninstall(blank, manager):
    add_remote(project(blank, manager))
    before = state(blank)
    adopt(blank, "--no-claude")
    assert not (blank.path / CONFIG).exists()
    blank.git("push", "-qu", "origin", "main")
    assert doctor(blank, 0) == {"warn": "", "fail": ""}
    assert runs(blank) == 1  # the commit's, and none for doctor

    blocked_commit(blank)
    blank.approve()
    blank.git("commit", "-qm", "Add")
    blank.git("push", "-q")
    assert runs(blank) == 3

    install(blank, manager)
    still_blocks(blank)
    # Not from the branch that is checked out, which has nothing to push.
    blank.git("switch", "-qc", "feature")
    blank.commit({name: f"{text}# unseen\n" for name, text in FEATURE.items()})
    blank.git("switch", "-q", "main")
    assert "review" in blank.run("git", "push", "origin", "feature:main", code=1).output

    blank.gates("uninstall")
    blank.git("rm", "-rq", ".reviews", *FEATURE)
    blank.git("branch", "-q", "--unset-upstream")
    assert state(blank) == before


@pytest.mark.parametrize("manager", ["lefthook", "husky"])
def test_a_formatter_cannot_make_a_fresh_review_stale(blank, manager):
    adopt(project(blank, manager)).stage(UNTIDY)
    blank.gates("prepare")
    assert blank.git("show", ":src/app.py") == FEATURE["src/app.py"].strip()
    blank.agents_report()
    blank.git("commit", "-qm", "Add")
    blank.gates("verify", "HEAD~..HEAD")


@pytest.mark.parametrize("manager", ["lefthook", "husky"])
def test_a_review_from_before_the_formatter_does_not_get_through(blank, manager):
    adopt(project(blank, manager)).stage(UNTIDY)
    blank.approve()
    blank.run("git", "commit", "-m", "Add", code=1)


@pytest.mark.parametrize("manager", ["lefthook", "husky"])
def test_before_npm_install_and_after(blank, manager, tools):
    blank.commit(FILES[manager])
    path = f"{blank.machine.env['PATH']}".replace(str(tools), "")
    assert "directly, until" in blank.gates("init", env={"PATH": path}).stdout
    blank.git("commit", "-qm", "Adopt gates")
    doctor(blank, 0)
    still_blocks(blank)
    install(blank, manager)
    doctor(blank, 0)
    still_blocks(blank)
    blank.gates("uninstall")
    hooks = [path for path in (blank.path / ".git/hooks").rglob("*") if path.is_file()]
    assert not [path for path in hooks if b"gates init" in path.read_bytes()]


@pytest.mark.parametrize("manager", ["lefthook", "husky"])
def test_a_colleague_without_gates_gets_one_line(blank, manager, bob, tools, tmp_path):
    adopt(project(blank, manager), "--repo", "https://example.com/gates", "--rev", "v1")
    bob.env["PATH"] = f"{tools}{os.pathsep}{SYSTEM_PATH}"
    theirs = bob.clone(blank.path, tmp_path / "theirs")
    install(theirs, manager)
    theirs.stage({"a.md": "a\n"})
    said = theirs.run("git", "commit", "-m", "Docs", code=1).output
    advice = [line.strip() for line in said.splitlines() if "install" in line]
    how = "Run: pipx install git+https://example.com/gates@v1 && gates init"
    assert advice == [f"This project needs gates. {how}"]
    theirs.gates("init")  # from a venv that is not active
    assert staged(theirs) == ["a.md"]
    theirs.git("commit", "-qm", "Docs")


def test_init_and_uninstall_from_a_linked_work_tree_under_prek(blank, tmp_path):
    blank.commit(FILES["prek"])
    blank.git("worktree", "add", "-q", "../linked")
    linked = Clone(tmp_path / "linked", blank.machine)
    linked.gates("init")
    linked.git("commit", "-qm", "Adopt gates")
    doctor(linked, 0)
    still_blocks(linked)
    linked.gates("uninstall")


@pytest.mark.parametrize("manager", ["lefthook", "husky"])
def test_in_a_linked_work_tree(blank, manager, tmp_path):
    install(adopt(project(blank, manager)), manager)
    blank.git("worktree", "add", "-q", "../linked")
    linked = Clone(tmp_path / "linked", blank.machine)
    for _ in ("before its own npm install", "after"):
        doctor(linked, 0)
        still_blocks(linked)
        install(linked, manager)
    earlier = runs(blank)
    linked.stage({"a.md": "a\n"})
    linked.git("commit", "-qm", "Docs")
    assert runs(blank) == earlier + 1


@pytest.mark.parametrize("manager", ["lefthook", "husky"])
def test_init_moves_the_gates_out_of_pre_commits_config(blank, manager):
    adopt(blank, "--no-claude").commit(FILES[manager])
    assert "may no longer reach" in doctor(blank, 0)["warn"]
    install(blank, manager)
    doctor(blank, 1)
    said = blank.gates("init", "--no-claude").stdout
    assert not (blank.path / CONFIG).exists()
    sign = printed(said, "review-record")
    blank.run("sh", "-c", f"{sign} --approve && {said.rpartition('Next: ')[2]}", code=0)
    assert doctor(blank, 0) == {"warn": "", "fail": ""}
    still_blocks(blank)


def test_husky_8_in_a_folder_of_another_name(blank):
    blank.run("husky-8", "install", ".config/husky", code=0)
    blank.run("husky-8", "add", ".config/husky/pre-commit", COUNT, code=0)
    blank.git("add", ".config")
    adopt(blank)
    assert blank.git("ls-files", "-s", ".config/husky/pre-push").startswith("100755")
    doctor(blank, 0)
    still_blocks(blank)
    assert runs(blank) == 2


def test_husky_8_in_a_linked_work_tree(blank, tmp_path):
    blank.run("husky-8", "install", code=0)
    blank.run("husky-8", "add", ".husky/pre-commit", f"{COUNT}; exit 0", code=0)
    blank.git("add", ".husky")
    adopt(blank).git("worktree", "add", "-q", "../linked")
    linked = Clone(tmp_path / "linked", blank.machine)
    linked.run("git", "commit", "--allow-empty", "-m", "Nothing", code=1)
    assert "Run: npx husky install .husky" in linked.gates("doctor", code=1).stdout
    linked.run("husky-8", "install", ".husky", code=0)
    doctor(linked, 0)
    still_blocks(linked)
    assert runs(blank) == 2


def test_no_way_out_of_their_script_passes_over_the_gates(blank):
    adopt(project(blank, "husky"))
    script = (blank.path / ".husky/pre-commit").read_text()
    blank.stage(FEATURE)
    for way_out in (
        "git diff --cached --name-only | grep -q '[.]ts$' || exit 0",
        "if true; then exec true; fi",
        "trap 'exit 0' EXIT",
        "cd /; export SKIP=commit-gates",
    ):
        blank.write({".husky/pre-commit": script.replace("lint-staged", way_out)})
        said = blank.run("git", "commit", "-m", "Add", code=1).output
        assert said.count("needs a review") == 1, way_out
    assert runs(blank) == 5


def test_their_script_still_stops_at_its_first_failure(blank):
    adopt(project(blank, "husky"))
    replace(blank, ".husky/pre-commit", COUNT, f"false\n{COUNT}")
    blank.run("git", "commit", "--allow-empty", "-m", "Nothing", code=1)
    assert runs(blank) == 1


def test_our_entry_does_not_hide_the_failure_of_theirs(blank):
    project(blank, "husky").commit({".husky/pre-commit": "test ! -e broken && true\n"})
    adopt(blank).stage({"broken": ""})
    blank.run("git", "commit", "-m", "Break", code=1)


def test_doctor_under_husky(blank):
    adopt(project(blank, "husky"))
    shutil.rmtree(blank.path / ".husky/_")
    said = blank.gates("doctor", code=1).stdout
    assert "Run: npx husky" in said and "git config core.hooksPath" not in said
    install(blank, "husky")
    assert "HUSKY is set" in doctor(blank, 1, env={"HUSKY": "0"})["fail"]
    replace(blank, ".husky/pre-commit", "# Added", '[ -n "$CI" ] && exit 0\n# Added')
    assert "may pass over the gates" in doctor(blank, 0)["warn"]
    replace(blank, ".husky/pre-commit", '-n "$CI', '-z "$CI')
    assert "commit gate: did not block" in doctor(blank, 1)["fail"]


def test_doctor_under_lefthook(blank):
    adopt(project(blank, "lefthook"))
    replace(blank, "lefthook.yml", "pre-commit:", "pre-commit:\n  parallel: true")
    assert "tidy would run beside" in doctor(blank, 0)["warn"]
    blank.write({"lefthook-local.yml": "pre-push:\n  skip: true\n"})
    assert "push gate: did not block" in doctor(blank, 1)["fail"]


def test_a_notice_shows_where_lefthook_hides_the_output_of_jobs(blank):
    project(blank, "lefthook").commit(
        {"lefthook.yml": f"output: [summary]\n{LEFTHOOK}"}
    )
    adopt(blank, "--team").stage(FEATURE)
    assert "gates: " in blank.run("git", "commit", "-m", "Add", code=0).output
