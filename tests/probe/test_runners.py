"""Other languages' runners. Each test is skipped where its tool is not installed."""

import pytest

from gates.probe.runners import detect_command, with_tests
from tests.probe.projects import COMMANDS, need, probe, start, survivors

NODE = ["node", "--test", "{tests}"]
JS_OLD = "exports.fee = (amount) => {\n  return 5;\n};\n"
JS_NEW = JS_OLD.replace(
    "  return", "  if (amount > 100) {\n    return 0;\n  }\n  return"
)
RUST_OLD = "pub fn fee(amount: u32) -> u32 {\n    5\n}\n"
RUST_CODE = RUST_OLD.replace("{", "{\n    if amount > 100 {\n        return 0;\n    }")
CARGO = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n'
    'edition = "2021"\n[lib]\ndoctest = false\n'
}


def js_test(module, check):
    test = f'require("node:test")("fee", () => require("assert")({check}));\n'
    return f'const {{ fee }} = require("{module}");\n{test}'


def rust_test(check):
    test = f"    #[test]\n    fn fee() {{\n        assert!(super::{check});\n    }}\n"
    return f"\n#[cfg(test)]\nmod tests {{\n{test}}}\n"


def test_a_script_that_crashes_while_it_loads_is_not_caught(blank):
    need(blank, "node")
    change = {"shop.js": f"const FEE = 5;\n{JS_OLD}exports.usual = FEE;\n"}
    change["shop.test.js"] = js_test("./shop", "fee(1) === 5")
    hunks = probe(start(blank, {"shop.js": JS_OLD}, change, NODE))["hunks"]
    assert (hunks["caught"], hunks["unknown"]) == (0, 1)


def test_a_workspace_link_in_node_modules_leads_to_the_scratch_copy(blank):
    need(blank, "node")
    base = {
        "packages/shop/package.json": "{}",
        "packages/shop/index.js": 'require("dep");\n' + JS_OLD,
    }
    change = {"packages/shop/index.js": 'require("dep");\n' + JS_NEW}
    change["test/shop.test.js"] = js_test(
        "@us/shop", "fee(101) === 0 && fee(100) === 5"
    )
    start(blank, base, change, NODE).write(
        {"node_modules/dep/index.js": "", "node_modules/@us/.keep": ""}
    )
    (blank.path / "node_modules/@us/shop").symlink_to("../../packages/shop")
    result = probe(blank)
    assert (result["fails_on_base"], result["base_loads"], result["survivors"]) == (
        True,
        True,
        [],
    )


@pytest.mark.managers
def test_cargo_keeps_inline_tests_when_code_is_put_back(blank):
    need(blank, "cargo")
    change = {"src/lib.rs": RUST_CODE + rust_test("fee(101) < super::fee(100)")}
    result = probe(
        start(blank, CARGO | {"src/lib.rs": RUST_OLD}, change, ["cargo", "test"])
    )
    assert (result["fails_on_base"], result["base_loads"], result["survivors"]) == (
        True,
        True,
        [],
    )


@pytest.mark.managers
def test_cargo_keeps_the_tests_of_a_new_module_and_finds_their_missed_branch(blank):
    need(blank, "cargo")
    change = {
        "src/lib.rs": "pub mod fees;\n",
        "src/fees.rs": RUST_CODE + rust_test("fee(1) == 5"),
    }
    result = probe(
        start(blank, CARGO | {"src/lib.rs": "\n"}, change, ["cargo", "test"])
    )
    assert (result["fails_on_base"], result["base_loads"], survivors(result)) == (
        True,
        False,
        [("src/fees.rs", 2)],
    )


@pytest.mark.managers
def test_cargo_runs_the_tests_of_a_workspace_member(blank):
    need(blank, "cargo")
    top = (
        CARGO["Cargo.toml"].replace("shop", "app")
        + '[workspace]\n[dependencies]\nshop = { path = "shop" }\n'
    )
    base = {
        "Cargo.toml": top,
        "src/lib.rs": "",
        "shop/Cargo.toml": CARGO["Cargo.toml"],
        "shop/src/lib.rs": RUST_OLD,
    }
    change = {"shop/src/lib.rs": RUST_CODE + rust_test("fee(101) == 0")}
    assert probe(start(blank, base, change, COMMANDS["cargo"]))["fails_on_base"] is True


@pytest.mark.parametrize(
    ("files", "program"),
    [
        ({"pyproject.toml": "[tool.pytest.ini_options]\n"}, "pytest"),
        ({"requirements-dev.txt": "\ufeffpytest>=8\r\n"}, "pytest"),
        ({"tests/conftest.py": ""}, "pytest"),
        ({"pyproject.toml": "# not pytest\n"}, None),
        ({"package.json": '{"devDependencies": {"jest": "^30"}}'}, "jest"),
        ({"vitest.config.ts": "", "package.json": "{}"}, "vitest"),
        ({"go.mod": ""}, "go"),
        ({"Cargo.toml": ""}, "cargo"),
        ({"Cargo.toml": "", "pytest.ini": ""}, None),
    ],
)
def test_a_command_is_detected_only_when_it_is_plain(blank, files, program):
    blank.write(files)
    assert detect_command(str(blank.path))[:1] == ((program,) if program else ())


def test_a_coverage_threshold_is_switched_off(blank):
    blank.write(
        {"pytest.ini": "[pytest]\naddopts =\n    --cov=shop --cov-fail-under=100\n"}
    )
    assert detect_command(str(blank.path)) == (
        "pytest",
        "-q",
        "-x",
        "--no-cov",
        "{tests}",
    )


def test_each_runner_gets_what_it_can_take():
    files = ["a/x_test.go", "a/y_test.go", "z_test.go", "-test_a.py", "b.test.ts"]
    assert with_tests(["go", "test", "{tests}"], files) == ["go", "test", "./", "./a"]
    assert with_tests(["python", "-m", "pytest", "{tests}"], files)[3:] == [
        "./-test_a.py"
    ]
    assert with_tests(["npx", "jest", "{tests}"], files)[2:] == ["b.test.ts"]
