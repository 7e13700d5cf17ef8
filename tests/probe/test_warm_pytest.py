"""pytest, collected once: it must say what the plain command would, in fewer starts."""

import pytest

from gates.probe import workers
from gates.probe.result import ProbeResult
from gates.probe.warm import pytest as warm_pytest
from gates.probe.wording import describe
from tests.probe.projects import NEW, OLD, PYTEST, as_pytest, probe, probe_within, start

GOOD = as_pytest("fee(101) == 0", "fee(100) == 5")
TWO_FUNCTIONS = """\
import logging, sys


class Base:
    def rate(self):
        return 2


class Cart(Base):
    __least = 10

    def total(self, amount, member=True):
        logging.info("total of %s", amount)
        if member and amount >= self.__least:
            amount -= super().rate()
        if sys.platform == "other":
            amount = 0
        return amount


def refund(amount):
    if amount < 0:
        amount = -amount
        return amount
    raise NotImplementedError
"""


def found(result):
    return [(one["line"], one["how"]) for one in result["survivors"]]


@pytest.fixture
def counted_probe(blank, tmp_path, monkeypatch):
    """Gives the result, and how often pytest started other than warm."""
    # A slow first run gets company, which would add to the count on a busy machine.
    monkeypatch.setattr(workers, "SECONDS_OF_SLOW_TESTS", 60)
    log = tmp_path / "starts"
    script = f'#!/bin/sh\necho "${{PYTEST_PLUGINS:-plain}}" >> "{log}"\n'
    script += 'exec "$(command -v python)" -m pytest "$@"\n'

    def run():
        blank.write({".venv/pyvenv.cfg": "", ".venv/bin/pytest": script})
        (blank.path / ".venv/bin/pytest").chmod(0o755)
        result = probe_within(60, blank, monkeypatch, PYTEST)
        return result, log.read_text().split().count("plain")

    return run


def test_survivors_and_unreached_lines_are_found_by_function(blank, counted_probe):
    tests = "from shop import Cart\ndef test_total():\n assert Cart().total(10) == 8\n"
    tests += "def test_small():\n assert Cart().total(9) == 9\n"
    start(
        blank, {"shop.py": ""}, {"shop.py": TWO_FUNCTIONS, "test_a.py": tests}, PYTEST
    )
    result, plain_runs = counted_probe()
    place = {"path": "shop.py", "function": "Cart.total"}
    refund = {"path": "shop.py", "function": "refund", "last_line": 24}
    assert result["survivors"] == [
        place | {"line": 14, "how": "clause-dropped"},
        refund | {"line": 21, "how": "unreached"},
    ]
    assert (result["breaks"]["caught"], plain_runs) == (4, 1)
    text = describe(ProbeResult.from_json(result), lambda _, line: f"line {line}")
    assert "  In refund:\n    shop.py:21: they never reach lines 21 to 24\n" in text
    assert "left out\n      | line 14\n" in text


def test_good_tests_need_no_plain_run_and_others_are_not_run_again(
    blank, tmp_path, counted_probe
):
    log = tmp_path / "runs"
    slow = "def test_slow():\n __import__('time').sleep(0.04)\n"
    base = {"shop.py": OLD, "test_a.py": slow + "def test_other(): pass\n"}
    change = {"shop.py": NEW, "test_a.py": GOOD + base["test_a.py"]}
    change["conftest.py"] = f"import os\nlog = os.open({str(log)!r}, 0o2101)\n"
    change["conftest.py"] += "def pytest_runtest_call(item):\n"
    change["conftest.py"] += " os.write(log, item.name.encode() + b' ')\n"
    start(blank, base, change, PYTEST)
    result, plain_runs = counted_probe()
    assert (result["fails_on_base"], result["survivors"], plain_runs) == (True, [], 0)
    assert log.read_text().split().count("test_other") == 1


@pytest.mark.parametrize(
    "tests",
    [
        # The function runs on import.
        "from shop import fee\nFEES = fee(101), fee(100)\n"
        "def test_fee():\n assert FEES == (0, 5)\n",
        # One test runs the code, and another checks it.
        "from shop import fee\nseen = []\ndef test_run():\n"
        " seen.extend([fee(101), fee(100)])\ndef test_fee():\n assert seen == [0, 5]\n",
        # Another process runs it.
        "import subprocess, sys\ndef test_fee():\n"
        " check = 'from shop import fee; assert (fee(101), fee(100)) == (0, 5)'\n"
        " subprocess.run([sys.executable, '-Sc', check], check=True)\n",
        # It is imported late.
        "def test_fee():\n from shop import fee\n"
        " assert (fee(101), fee(100)) == (0, 5)\n",
    ],
    ids=["import", "another test", "another process", "late import"],
)
def test_no_survivor_is_invented(blank, tests):
    change = {"shop.py": NEW, "test_a.py": tests}
    result = probe(start(blank, {"shop.py": OLD}, change, PYTEST))
    assert (result["fails_on_base"], result["survivors"]) == (True, [])
    assert result["breaks"]["caught"] == 3


def test_a_test_that_fails_without_the_one_before_it_catches_nothing(blank):
    tests = "from shop import fee\nready = []\ndef test_first():\n ready.append(1)\n"
    tests += "def test_fee():\n assert ready and fee(101) == 0 and fee(1) == 5\n"
    change = {"shop.py": NEW, "test_a.py": tests}
    result = probe(start(blank, {"shop.py": OLD}, change, PYTEST))
    assert found(result) == [(2, "boundary-moved")]


def test_an_endless_loop_is_caught(blank, monkeypatch):
    monkeypatch.setattr(warm_pytest, "SPARE_CPU_SECONDS", 0.1)
    code = "def fee(n):\n    while True:\n        if n:\n            return 5\n"
    change = {"shop.py": code, "test_a.py": as_pytest("fee(1) == 5")}
    result = probe_within(60, start(blank, {}, change, PYTEST), monkeypatch, PYTEST)
    assert (result["breaks"]["caught"], result["survivors"]) == (2, [])


def test_a_thread_from_import_time_leaves_it_to_the_plain_command(blank, tmp_path):
    thread = "import threading, time\n"
    thread += "threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n"
    change = {"shop.py": OLD, "test_a.py": thread + as_pytest("fee(1) == 5")}
    start(blank, {"shop.py": OLD.replace("5", "6")}, change, PYTEST)
    result = probe(blank)
    assert (result["fails_on_base"], result["breaks"]["caught"]) == (True, 1)


def test_a_plain_command_that_always_fails_confirms_nothing(blank):
    threshold = "def pytest_sessionfinish(session):\n session.exitstatus = 1\n"
    change = {"shop.py": NEW, "test_a.py": as_pytest("fee(101) == 0")}
    base = {"shop.py": OLD, "conftest.py": threshold}
    assert probe(start(blank, base, change, PYTEST))["status"] == "failing"


def test_pytest_gets_only_files_that_it_would_collect(blank):
    broken = "def test():\n pass\nraise SystemExit('not for pytest')\n"
    base = {
        "shop.py": OLD,
        "pytest.ini": "[pytest]\npython_files = check_*.py\nnorecursedirs = samples\n"
        "testpaths = tests\n",
        "tests/conftest.py": "collect_ignore = ['check_old.py']\n",
    }
    passed_over = ["tests/typing_example.py", "tests/samples/check_a.py"]
    passed_over += ["tests/check_old.py", "other/tests/check_b.py"]
    change = {"shop.py": NEW} | dict.fromkeys(passed_over, broken)
    assert probe(start(blank, base, change, PYTEST))["status"] == "no-tests"
    blank.stage({"tests/check_fee.py": as_pytest("fee(101) == 0")})
    assert found(probe(blank)) == [(2, "boundary-moved")]


def test_the_bases_tests_show_which_expectation_was_bent(blank):
    tests = "from shop import fee\n\ndef test_small():\n assert fee(%d) == 5\n"
    tests += "\ndef test_large():\n assert fee(101) == %d\n"
    tests += "\ndef test_was_wrong():\n assert fee(0) == %d\n"
    base = {"shop.py": OLD, "test_a.py": tests % (1, 5, 9)}
    change = {"shop.py": NEW, "test_a.py": tests % (100, 0, 5)}
    assert probe(start(blank, base, change, PYTEST))["bent_tests"] == [
        {"path": "test_a.py", "line": 6, "name": "test_large", "loads": True}
    ]
    assert "test_a.py:6: test_large" in blank.gates("probe").stdout


def test_xdist_is_kept_to_one_process(blank, counted_probe):
    base = {"shop.py": OLD, "pytest.ini": "[pytest]\naddopts = -n2\n"}
    start(blank, base, {"shop.py": NEW, "test_a.py": GOOD}, PYTEST)
    del blank.machine.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    result, plain_runs = counted_probe()
    assert (result["breaks"]["caught"], plain_runs) == (3, 0)


def test_bytecode_is_written_only_in_the_scratch_copy(blank, tmp_path):
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/helper.py").write_text("")
    blank.machine.env["PYTHONPATH"] = str(tmp_path / "installed")
    change = {"shop.py": NEW, "test_a.py": "import helper\n" + GOOD}
    assert probe(start(blank, {"shop.py": OLD}, change, PYTEST))["survivors"] == []
    assert [path.name for path in (tmp_path / "installed").iterdir()] == ["helper.py"]


def test_a_gap_in_the_tests_is_told_once(blank):
    code = "def fee(a, b=1, c=1):\n if a < 0 or b < 0:\n  return 0\n"
    code += " if (a\n  and b\n  and c):\n  return 5\n"
    change = {"shop.py": code, "test_a.py": as_pytest("fee(1) == 5")}
    result = probe(start(blank, {}, change, PYTEST))
    assert found(result) == [(3, "unreached"), (4, "clause-dropped")]


@pytest.mark.parametrize(("between", "runs"), [("def test_b():\n", 1), ("", 2)])
def test_survivors_share_a_plain_run_unless_they_share_a_test(
    blank, counted_probe, between, runs
):
    code = "def a(n):\n return n > 1\ndef b(n):\n return n > 2\n"
    tests = f"from shop import *\ndef test_a():\n assert a(5)\n{between} assert b(5)\n"
    start(blank, {}, {"shop.py": code, "test_a.py": tests}, PYTEST)
    result, plain_runs = counted_probe()
    assert found(result) == [(2, "boundary-moved"), (4, "boundary-moved")]
    assert plain_runs == runs


def test_what_the_plain_command_catches_in_a_shared_run_spoils_no_other(blank):
    code = "def a(n):\n return n > 1\ndef b(n):\n return n > 2\n"
    tests = "from shop import *\nseen = []\ndef test_a():\n assert a(5)\n"
    tests += "def test_b():\n assert b(5)\n seen.append(b(2))\n"
    tests += "def test_seen():\n assert seen == [False]\n"
    result = probe(start(blank, {}, {"shop.py": code, "test_a.py": tests}, PYTEST))
    assert found(result) == [(2, "boundary-moved")]


def test_what_would_tell_a_reviewer_nothing_is_left_out(blank):
    old = "def fee(n):\n    return n * 2\n"
    new = """\
def _small(n):
    if n < -9:
        return 0
    return n + n
def log(n):
    return print(n)
def unchecked(n):
    try:
        if n > 1:
            print(n)
    except OSError:  # pragma: no cover
        print(n)
def fee(n):
    if n == 1:
        return _small(n)
    return n * 2
"""
    tests = "from shop import *\ndef test_fee():\n log(1), unchecked(5)\n"
    tests += " assert (fee(1), fee(3)) == (2, 6)\n"
    change = {"shop.py": new, "test_a.py": tests}
    assert found(probe(start(blank, {"shop.py": old}, change, PYTEST))) == [
        (9, "flipped")
    ]


def test_an_old_test_that_the_change_mends_fails_on_the_old_code(blank):
    tests = as_pytest("fee(101) == 0", "fee(100) == 5")
    base = {"shop.py": OLD, "test_a.py": tests}
    change = {"shop.py": NEW, "test_a.py": tests + "def test_new():\n assert 1\n"}
    assert probe(start(blank, base, change, PYTEST))["fails_on_base"] is True


def test_a_file_in_another_encoding_is_broken_in_the_right_place(blank):
    code = "# coding: latin-1\ndef fee(n):\n return len('éé') if n > 1 else 0\n"
    change = {"shop.py": code.encode("latin-1"), "test_a.py": as_pytest("fee(5) == 2")}
    result = probe(start(blank, {}, change, PYTEST))
    assert (found(result), result["breaks"]["caught"]) == ([(3, "boundary-moved")], 2)


def test_a_warning_filter_that_imports_the_code_keeps_pytest_warm(blank, counted_probe):
    warning = "class Dear(Warning): pass\n"
    ini = "[pytest]\nfilterwarnings =\n error\n ignore::shop.Dear\n"
    tests = GOOD + "def test_warning():\n import shop, warnings\n"
    tests += " warnings.warn(shop.Dear())\n"
    base = {"shop.py": warning + OLD, "pytest.ini": ini}
    start(blank, base, {"shop.py": warning + NEW, "test_a.py": tests}, PYTEST)
    result, plain_runs = counted_probe()
    assert (result["fails_on_base"], result["breaks"]["caught"]) == (True, 3)
    assert plain_runs == 0


def test_code_that_is_a_plugin_is_left_to_the_plain_command(blank):
    base = {"shop.py": OLD, "pytest.ini": "[pytest]\naddopts = -p shop\n"}
    change = {"shop.py": NEW, "test_a.py": as_pytest("fee(101) == 0")}
    assert found(probe(start(blank, base, change, PYTEST))) == [(2, "boundary-moved")]


def test_a_routine_method_that_no_test_calls_is_no_gap(blank):
    names = ("__repr__", "__hash__", "__ne__", "__str__")
    methods = "".join(f" def {name}(self):\n  return 1\n" for name in names)
    change = {"shop.py": f"{NEW}class A:\n{methods}", "test_shop.py": GOOD}
    result = probe(start(blank, {"shop.py": OLD}, change, PYTEST))
    assert [one["function"] for one in result["survivors"]] == ["A.__str__"]


def test_code_for_a_machine_with_other_packages_is_no_gap(blank):
    code = """\
try:
    import tomllib
except ImportError:
    tomllib = None
strict = None
if tomllib:
    def kind(): return "toml"
else:
    def kind(): return "none"
def load(text):
    if tomllib is None:
        raise OSError
    if strict:
        raise ValueError
    if text is None:
        return NotImplemented
    return tomllib.loads(text)
def dump(tomllib=None):
    if tomllib is not None:
        raise TypeError
if not strict:
    def is_allowed(): return True
"""
    tests = "from shop import *\n"
    tests += "def test_load(): assert (kind(), load('a = 1')) == ('toml', {'a': 1})\n"
    tests += "def test_dump(): dump()\n"
    result = probe(start(blank, {}, {"shop.py": code, "test_a.py": tests}, PYTEST))
    assert found(result) == [(line, "unreached") for line in (14, 20, 22)]


def test_code_that_moves_out_of_a_deleted_file_is_no_news(blank):
    untested = "def refund(amount):\n    return round(amount * 0.9, 2)\n"
    change = {"shop.py": None, "shop/__init__.py": NEW + untested, "test_shop.py": GOOD}
    result = probe(start(blank, {"shop.py": OLD + untested}, change, PYTEST))
    assert (result["status"], result["survivors"]) == ("ran", [])


SKIP = "import pytest\n@pytest.mark.skipif(True, reason='for a newer Python')\n"
OLDER = "def test_old(): assert __import__('shop').fee(1) == 5\n"
NEWER = "def test_new(): assert __import__('shop').fee(101) == 0\n"


@pytest.mark.parametrize(
    ("tests", "status"),
    [
        (OLDER + SKIP + NEWER, "skipped"),
        (OLDER + NEWER + SKIP + "def test_more(): pass\n", "ran"),
        (SKIP + OLDER, "ran"),
    ],
    ids=["every new test", "one of two", "an older test"],
)
def test_old_tests_that_pass_do_not_speak_for_skipped_new_ones(blank, tests, status):
    same = "def test_same(): __import__('shop').fee(1)\n"
    base = {"shop.py": OLD, "test_a.py": OLDER + same}
    start(blank, base, {"shop.py": NEW, "test_a.py": tests + same}, PYTEST)
    assert probe(blank)["status"] == status
