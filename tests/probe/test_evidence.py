"""What the probe says about a change, with real test runs."""

import json
import sys
from pathlib import Path

import pytest

from gates.probe import pool
from tests.probe.projects import (
    BOTH_BRANCHES,
    NEW,
    OLD,
    PYTEST,
    QUICK,
    as_pytest,
    probe,
    probe_within,
    start,
    survivors,
)


@pytest.mark.parametrize(
    "save",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")],
    ids=["plain", "windows"],
)
def test_only_the_hunk_that_matters_and_is_missed_survives(blank, save):
    old = (
        '"""Old."""\nimport os\n'
        + OLD
        + "\n\n# old\ndef hint(a):\n    pass\n\n\ndef tax(a):\n    return 1\n"
    )
    new = (
        '"""New."""\nimport re\n'
        + NEW
        + "\n\n# new\ndef hint(a: int):\n    pass\n\n\ndef tax(a):\n    return 2\n"
    )
    result = probe(
        start(
            blank,
            {"shop.py": save(old)},
            {"shop.py": save(new), "test_shop.py": BOTH_BRANCHES},
        )
    )
    assert survivors(result) == [("shop.py", 15)]
    assert result["hunks"] == {
        "caught": 1,
        "survived": 1,
        "unknown": 0,
        "not_reached": 0,
        "skipped": 2,
    }


@pytest.mark.parametrize("other", ["src/unused.py", "tools/un used.py"])
def test_a_file_that_no_test_imports_is_named_and_has_no_survivors(blank, other):
    change = {"src/shop.py": NEW, other: NEW, "test_shop.py": BOTH_BRANCHES}
    change["src/shop.pyi"] = "def fee(amount: int) -> int: ...\n"
    result = probe(start(blank, {"src/shop.py": OLD, other: OLD}, change))
    assert (result["not_loaded"], result["survivors"]) == ([other], [])


def test_tests_of_only_a_neighbour_prove_nothing(blank):
    base = {"src/shop.py": NEW, "src/unused.py": OLD}
    start(blank, base, {"src/unused.py": NEW, "test_shop.py": BOTH_BRANCHES})
    result = probe(blank)
    assert (result["status"], result["not_loaded"]) == ("not-loaded", ["src/unused.py"])
    assert "add a test that does" in blank.gates("probe").stdout


def counting(tmp_path, condition):
    path = str(tmp_path / "runs")
    return (
        f"with open({path!r}, 'ab', 0) as file:\n    file.write(b'x')\n"
        f"    run = file.tell()\nassert {condition}\n"
    )


@pytest.mark.parametrize("passes", ["run % 2", "run % 2 == 0", "run != 2", "run < 6"])
def test_a_flaky_test_proves_nothing(blank, tmp_path, passes):
    change = {
        "shop.py": NEW,
        "test_shop.py": counting(tmp_path, passes) + BOTH_BRANCHES,
    }
    result = probe(start(blank, {"shop.py": OLD}, change))
    assert (result["status"], result["fails_on_base"], result["survivors"]) == (
        "flaky",
        None,
        [],
    )


def test_tests_that_cannot_run_side_by_side_are_not_called_flaky(blank, tmp_path):
    alone = f"import fcntl, time\nlock = open({str(tmp_path / 'lock')!r}, 'w')\n"
    alone += "fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)\ntime.sleep(0.1)\n"
    change = {
        "shop.py": NEW,
        "test_shop.py": "from shop import fee\n" + alone + "assert fee(1) == 5\n",
    }
    assert survivors(probe(start(blank, {"shop.py": OLD}, change))) == [("shop.py", 2)]


def test_failing_tests_are_shown_but_not_recorded(blank):
    start(
        blank,
        {"shop.py": OLD},
        {"shop.py": NEW, "test_shop.py": "raise SystemExit('private words')\n"},
    )
    done = blank.gates("probe", "--json")
    assert (done.json["status"], done.json["fails_on_base"]) == ("failing", None)
    assert "private words" in done.stderr and "private" not in done.stdout


def test_what_a_failed_run_leaves_behind_does_not_fail_the_next(blank):
    untidy = f"import os, shop\nos.mkdir('out')\n{BOTH_BRANCHES}os.rmdir('out')\n"
    result = probe(
        start(
            blank,
            {},
            {"shop.py": NEW + "def tax():\n    return 1\n", "test_shop.py": untidy},
        )
    )
    assert (result["breaks"]["caught"], survivors(result)) == (4, [("shop.py", 6)])


@pytest.mark.parametrize(
    "tests",
    [{"test_old.py": None}, {"web/a.test.js": "test('a', () => expect(1).toBe(2));\n"}],
)
def test_other_tests_do_not_stand_in_for_changed_ones_that_cannot_run(blank, tests):
    base = {"shop.py": OLD, "test_old.py": "", "test_shop.py": as_pytest("fee(1) == 5")}
    assert (
        probe(start(blank, base, {"shop.py": NEW} | tests, PYTEST))["status"]
        == "no-tests"
    )


def test_nor_do_they_when_the_command_leaves_the_changed_ones_out(blank):
    base = {"shop.py": OLD, "test_unit.py": "import shop\n"}
    change = {"shop.py": NEW, "test_slow.py": as_pytest("fee(101) == 0")}
    assert (
        probe(start(blank, base, change, [*QUICK[:-1], "test_unit.py"]))["status"]
        == "no-tests"
    )


@pytest.mark.parametrize(
    "skipped",
    [
        as_pytest("__import__('pytest').skip('needs a database')"),
        f"import pytest\npytest.importorskip('missing')\n{as_pytest('fee(1)')}",
    ],
)
def test_skipped_tests_are_not_said_to_pass(blank, skipped):
    result = probe(
        start(
            blank, {"shop.py": OLD}, {"shop.py": NEW, "test_shop.py": skipped}, PYTEST
        )
    )
    assert (result["status"], result["fails_on_base"], result["survivors"]) == (
        "skipped",
        None,
        [],
    )


def test_a_shell_command_gets_the_tests_quoted(blank):
    change = {"shop.py": NEW, "tests/test_it's $HOME.py": BOTH_BRANCHES}
    assert probe(
        start(
            blank, {"shop.py": OLD}, change, ["sh", "-c", "true && python -S {tests}"]
        )
    )["fails_on_base"]


def test_a_missing_runner_is_named_and_tried_again(blank):
    start(
        blank,
        {"shop.py": OLD},
        {"shop.py": NEW, "test_shop.py": BOTH_BRANCHES},
        ["runner", "{tests}"],
    )
    done = blank.gates("probe")
    assert "could not start" in done.stdout and "'runner'" in done.stderr
    blank.write(
        {
            ".venv/pyvenv.cfg": "",
            ".venv/bin/runner": f'#!/bin/sh\nexec {sys.executable} -S "$@"\n',
        }
    )
    (blank.path / ".venv/bin/runner").chmod(0o755)
    assert probe(blank)["fails_on_base"] is True


def test_a_version_that_hangs_is_caught(blank, monkeypatch):
    monkeypatch.setattr(pool, "GRACE_SECONDS", 0.3)
    hangs = "import time\ndef fee(amount):\n    time.sleep(600)\n"
    change = {
        "shop.py": "import time\n" + OLD,
        "test_shop.py": "from shop import fee\nassert fee(1) == 5\n",
    }
    result = probe_within(60, start(blank, {"shop.py": hangs}, change), monkeypatch)
    assert (result["fails_on_base"], result["hunks"]["caught"]) == (True, 1)


def test_the_budget_counts_what_it_left_out(blank, monkeypatch):
    old = "".join(f"b{n} = 1\n" for n in range(200))
    new = "".join(f"a{n} = 2\nb{n} = 1\n" for n in range(200))
    change = {"shop.py": new, "test_shop.py": "import shop\nassert shop.a0 == 2\n"}
    # The budget is spent by the number of runs, not by the speed of this machine.
    monkeypatch.setattr(
        pool.Pool, "seconds_left", lambda self: 60 * (20 - len(self.test_seconds))
    )
    result = probe_within(60, start(blank, {"shop.py": old}, change), monkeypatch)
    assert result["hunks"]["not_reached"] > 0
    assert result["hunks"]["not_reached"] + len(result["survivors"]) == 199  # not a0


def test_the_staged_tree_is_probed_with_the_bases_command_and_the_result_reused(
    blank, tmp_path
):
    change = {"shop.py": NEW, "test_shop.py": counting(tmp_path, "run") + BOTH_BRANCHES}
    start(
        blank,
        {"shop.py": OLD},
        change | {".gates/policy.toml": 'version = 1\n[probe]\ncommand = ["true"]\n'},
    )
    blank.write({"shop.py": "unstaged nonsense"})
    first, runs = probe(blank), (tmp_path / "runs").read_text()
    assert first["fails_on_base"] is True
    assert (probe(blank), (tmp_path / "runs").read_text()) == (first, runs)
    probe(blank, "--again")
    assert (tmp_path / "runs").read_text() != runs


def test_a_result_from_a_smaller_budget_is_not_reused(blank, tmp_path, monkeypatch):
    later = f"os.path.exists({str(tmp_path / 'later')!r})"
    slow = f"import os, time\nos._exit(1) if {later} else time.sleep(600)\n"
    start(blank, {"shop.py": OLD}, {"shop.py": NEW, "test_shop.py": slow})
    assert probe_within(0.3, blank, monkeypatch)["status"] == "timeout"
    (tmp_path / "later").touch()
    assert probe(blank)["status"] == "failing"
    assert probe(blank, "--budget", "30")["status"] == "failing"


def test_a_new_package_is_wholly_gone_from_the_old_code(blank):
    result = probe(
        start(
            blank,
            {},
            {"src/shop/__init__.py": "FEE = 5\n", "test_shop.py": "import shop\n"},
        )
    )
    assert (result["fails_on_base"], result["survivors"]) == (True, [])


def test_a_changed_mode_is_not_said_to_pass_on_the_old_code(blank):
    test = "import subprocess\nsubprocess.run('./tool.sh', check=True)\n"
    start(blank, {"tool.sh": "#!/bin/sh\n"}, {"test_tool.py": test}).git(
        "update-index", "--chmod=+x", "tool.sh"
    )
    result = probe(blank)
    assert (result["status"], result["fails_on_base"]) == ("ran", None)


def test_a_damaged_stored_result_is_replaced(blank):
    probe(
        start(blank, {"shop.py": OLD}, {"shop.py": NEW, "test_shop.py": BOTH_BRANCHES})
    )
    (stored,) = (blank.path / ".git/gates/probe").iterdir()
    stored.write_text("[]")
    assert probe(blank)["fails_on_base"] is True


def test_amend_and_branch_see_both_commits(blank):
    start(blank, {"shop.py": OLD}, {"shop.py": NEW})
    blank.git("switch", "-qc", "topic")
    blank.commit()
    blank.stage({"test_shop.py": BOTH_BRANCHES})
    assert probe(blank)["status"] == "no-code"
    assert probe(blank, "--amend")["fails_on_base"] is True
    blank.commit()
    assert probe(blank, "--branch", "main")["fails_on_base"] is True


def test_the_result_fits_a_record(blank, tmp_path):
    empty = "".join(f"def test_{n}():\n    pass\n" for n in range(150))
    result = probe(
        start(
            blank,
            {"shop.py": OLD},
            {"shop.py": NEW, "test_shop.py": BOTH_BRANCHES + empty},
        )
    )
    assert (len(result["signs"]), result["not_listed"]) == (100, 50)
    assert str(tmp_path) not in json.dumps(result)
    json.loads(json.dumps(result), parse_float=pytest.fail)


class TestInstalledCopies:
    @pytest.fixture
    def editable(self, blank):
        """An environment in the work tree, as `pip install -e` leaves it."""
        blank.run(sys.executable, "-m", "venv", "--without-pip", ".venv", code=0)
        (site,) = blank.path.glob(".venv/lib/*/site-packages")
        (site / "shop.pth").write_text(
            f"{blank.path / 'src'}\n{blank.path / 'modules'}\n"
        )
        return blank

    @pytest.mark.parametrize("path", ["src/shop/__init__.py", "modules/shop.py"])
    def test_an_editable_install_does_not_hide_the_scratch_copy(self, editable, path):
        change = {path: NEW, "tests/test_shop.py": BOTH_BRANCHES}
        result = probe(start(editable, {path: OLD}, change, ["python", "{tests}"]))
        assert (result["fails_on_base"], result["survivors"]) == (True, [])

    def test_nor_does_one_with_real_pytest(self, editable):
        (listing,) = editable.path.glob(".venv/lib/*/site-packages/shop.pth")
        listing.with_name("tools.pth").write_text(
            f"{Path(pytest.__file__).parent.parent}\n"
        )
        change = {
            "src/shop/__init__.py": NEW,
            "tests/test_shop.py": as_pytest("fee(100) == 5"),
        }
        result = probe(start(editable, {}, change, ["python", "-m", *PYTEST]))
        assert (result["fails_on_base"], survivors(result)) == (
            True,
            [("src/shop/__init__.py", 3)],
        )

    def test_a_subprojects_environment_is_found(self, blank):
        blank.write(
            {
                "api/.venv/pyvenv.cfg": "",
                "api/.venv/bin/runner": '#!/bin/sh\nexec python -S "$@"\n',
            }
        )
        (blank.path / "api/.venv/bin/runner").chmod(0o755)
        base, change = (
            {"api/pyproject.toml": "", "api/shop.py": OLD},
            {"api/shop.py": NEW, "test_a.py": BOTH_BRANCHES},
        )
        assert (
            probe(start(blank, base, change, ["runner", "{tests}"]))["fails_on_base"]
            is True
        )

    @pytest.mark.parametrize("name", ["random", "yaml"])
    def test_a_source_folder_that_is_imported_by_name_hides_no_installed_module(
        self, blank, name
    ):
        test = f"import {name}\n{BOTH_BRANCHES.replace('shop', 'src.shop')}"
        base, change = (
            {"src/shop.py": OLD, f"src/{name}.py": "exit(1)"},
            {"src/shop.py": NEW, "test_a.py": test},
        )
        assert (
            probe(start(blank, base, change, ["python", "{tests}"]))["fails_on_base"]
            is True
        )

    def test_nor_does_it_supply_a_module_that_the_base_lacks(self, editable):
        change = {"src/shop.py": NEW, "tests/test_shop.py": BOTH_BRANCHES}
        result = probe(start(editable, {}, change, [".venv/bin/python", "{tests}"]))
        assert (result["fails_on_base"], result["survivors"]) == (True, [])

    def test_generated_files_of_the_package_come_along(self, blank):
        base = {
            ".gitignore": "_version.py\n",
            "shop/__init__.py": "from . import _version\n" + OLD,
        }
        change = {
            "shop/__init__.py": "from . import _version\n" + NEW,
            "tests/test_shop.py": BOTH_BRANCHES,
        }
        start(blank, base, change).write({"shop/_version.py": ""})
        assert probe(blank)["fails_on_base"] is True

    def test_tests_that_insist_on_the_real_checkout_get_no_claim(self, blank):
        real = str(blank.path / "src")
        insisting = f"import sys\nsys.path.insert(0, {real!r})\n{BOTH_BRANCHES}"
        result = probe(
            start(
                blank,
                {"src/shop.py": OLD},
                {"src/shop.py": NEW, "tests/test_shop.py": insisting},
                QUICK,
            )
        )
        assert (result["status"], result["fails_on_base"], result["survivors"]) == (
            "not-loaded",
            None,
            [],
        )
        assert result["not_loaded"] == ["src/shop.py"]


def test_deleted_helpers_and_moved_lines_are_not_put_to_the_test(blank):
    body = "    size = len(str(amount))\n    print(size)\n"
    old = f"def unused():\n    return 1\nA = 1\ndef fee(amount):\n{body}    return 5\n"
    new = "A = 1\ndef fee(amount):\n    if amount != 101:\n"
    new += body.replace("    ", " " * 8) + "        return 5\n    return 0\n"
    change = {"shop.py": new, "test_shop.py": BOTH_BRANCHES}
    result = probe(start(blank, {"shop.py": old}, change))
    assert (result["survivors"], result["hunks"]["skipped"]) == ([], 1)


def test_three_survivors_are_enough_for_one_function(blank):
    new = "def fee(amount):\n" + "".join(f"    print({n})\n" for n in range(5))
    change = {"shop.py": new, "test_shop.py": "from shop import fee\nfee(1)\n"}
    result = probe(start(blank, {}, change))
    assert [found["line"] for found in result["survivors"]] == [2, 3, 4]
