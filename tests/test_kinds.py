import tracemalloc

import pytest

from gates.change.change import staged_change
from gates.change.covering import covers
from gates.change.kinds import file_kinds, path_kind
from gates.change.prose import is_prose
from gates.repo import trees
from gates.repo.git import Repo
from gates.trust.agent_files import is_obeyed

TESTS = """
    tests/app.py pkg/test_app.py pkg/app_test.py shop/tests.py conftest.py
    testing/io/x.py src/a.test.tsx src/a.spec.js src/__snapshot__/a.yml
    src/__tests__/a.js src/__snapshots__/a.js.snap src/A.cy.tsx e2e/login.ts
    src/a.e2e-spec.ts src/setupTests.ts pkg/a_test.go pkg/testdata/in.json
    pkg/mocks/store.go pkg/mock_store.go src/parser/tests.rs fuzz/fuzz_targets/a.rs
    app/src/test/java/A.java app/src/androidTest/kotlin/A.kt
    lib/src/commonTest/kotlin/A.kt app/src/testDebug/a.png src/it/scala/A.scala
    javatests/com/A.java e2e-tests/src/main/java/A.java Shop.UnitTests/Cart.cs
    Shop.Test/Cart.cs AppUITests/Launch.swift spec/models/a_spec.rb
    spec/support/a.yml features/step_definitions/a.rb features/a.feature
    features/news/list.feature tests/changes/undo.feature
    lib/shop/spec/a_spec.rb test/a_test.exs apps/a/src/a_tests.erl a_SUITE.erl
    t/basic.t integration_test/a.dart base/a_unittest.cc src/tst_widget.cpp
    rtl/fifo_tb.sv src/A.t.sol Get-A.Tests.ps1 main.tftest.hcl policy/a_test.rego
    tests/testthat/_snaps/a.md classes/CartTest.cls
    roles/a/molecule/default/converge.yml a.bats ext/a.phpt src/main/menu.test.ts
    src/main/__tests__/menu.ts src/main/webapp/app/a.spec.ts
    src/test-java17/java/A.java shop-testing-support/src/commonMain/kotlin/A.kt
    shop-testing-support/src/main/resources/a.zip test-d/a.ts test.js a.tst.ts
    modules/aes/aes.test a.pf a.tftest.json pkg/teststore/a.go pkg/kube/fake/a.go
    testscripts/a.txt src/app/testing/a.ts base/hash_testing.h base/test_clock.h
    base/check_test_impl.inc Shop.Test.Unit/A.cs src/a.fixture.ts wdio.conf.js
    spec/cassettes/a.yml Specs/CartSpec.m playwright/a.ts qa/a.py itest/a.c
    rtl/tb/a.sv lua/a/testharness/a.lua src/Form/Test/FormTest.php
    test/src/Test/A.hs tests/macros/a.sql tests/@Cart/a.m tests/config.h.in bin/test"""
CODE = """
    src/app.py contests/views.py pkg/attestation.go ui/testimonials.tsx
    src/latest.py core/tensor_spec.py cmd/test.go api/pod_spec.go spec/types.go
    src/main/java/org/a/test/TestRule.java src/main/java/TypeSpec.java
    Shop/OrderSpec.cs lib/shop/test/conn_test.ex lib/Test/More.pm
    app/models/product_spec.rb app/models/ab_test.rb R/t_test.R src/hit-test.ts
    Sources/Quick/QuickSpec.swift packages/a_test/lib/a.dart
    src/features/support/Chat.tsx src/A.MTS db/001.sql main.tf web/index.html
    web/site.scss src/AUDIT.java pkg/snapshots/store.go
    src/Form/Test/TypeTestCase.php src/Test/Hspec.hs src/Fuzz/Float.elm
    src/openapi/spec/a.ts app/Models/Test.php src/commands/test.ts
    config/environments/test.rb src/shop/util/test.clj macros/generic_tests/a.sql
    @Fit/sampleTest.m src/test-runner/a.ts test-runner/src/a.ts
    shop/testcases/models.py cmd/testnet/a.go libexec/shop-init src/config.h.in
    src/a.fypp src/a.tl"""
OTHER = """
    README.md tests/README.md LICENSE-MIT docs/testing.md docs/tests/how.md
    docs/index.html spec/threats.md logo.png spec/images/a.svg uv.lock
    tests/app/package-lock.json go.sum .github/workflows/test.yml tsconfig.spec.json
    app/build.gradle.kts Makefile data/a.csv a.gemspec .env.test Dockerfile.test
    changelog/12.feature newsfragments/3.feature
    bin/dune scripts/Makefile Makefile.in src/main/resources/test/a.xml"""


@pytest.mark.parametrize(
    ("kind", "paths"),
    [("test", TESTS), ("code", CODE), ("other", OTHER)],
    ids=lambda v: v[:5],
)
def test_conventions(kind, paths):
    assert {path: path_kind(path) for path in paths.split()} == dict.fromkeys(
        paths.split(), kind
    )


@pytest.mark.parametrize(
    "path", ["", ".", "a.", "test/", "a/" * 5000 + "b", "\udcff/\n", "test-/x", "-/_"]
)
def test_any_name_has_a_kind(path):
    assert path_kind(path) in ("test", "code", "other")


def test_the_last_override_wins():
    overrides = (("code", ("shop/test/**",)), ("test", ("*_check.py",)))
    paths = ["shop/test/client.py", "shop/test/a_check.py", "tests/a.py"]
    assert [path_kind(path, overrides) for path in paths] == ["code", "test", "test"]


def staged_kinds(clone, overrides=()):
    with Repo(str(clone.path)) as repo:
        return {
            file.path: file_kinds(repo, file, overrides)
            for file in staged_change(repo).files
        }


RUST = """\
fn brace() -> (char, &'static str) { ('{', r#"#[test] fn " {"#) } // #[cfg(test)]
#[cfg(not(test))]
fn live() { one() }
struct Clock { #[cfg(test)] frozen: bool, ticks: u8 }

#[cfg(all(unix, test))]
mod tests {
    fn helper<A, B>() { expect("}") }
}

#[should_panic]
#[tokio::test(flavor = "multi_thread")]
async fn slow<A, B>() { wait() }

fn last() { two() }
"""


@pytest.mark.parametrize(
    ("edited", "kinds"),
    [
        *[([word], ("test",)) for word in ("frozen", "expect", "should_panic", "wait")],
        *[([word], ("code",)) for word in ("brace", "one", "ticks", "two")],
        (["expect", "two"], ("code", "test")),
    ],
)
def test_rust_edits(blank, edited, kinds):
    blank.commit({"src/lib.rs": RUST})
    text = RUST
    for word in edited:
        text = text.replace(word, f"{word}_2")
    blank.stage({"src/lib.rs": text})
    assert staged_kinds(blank) == {"src/lib.rs": kinds}


def test_inline_tests_added_and_deleted(blank):
    zig, d = "fn a() void {}\n", "void a() {}\n"
    blank.commit({"gone.rs": RUST, "less.rs": RUST, "a.zig": zig, "a.d": d})
    blank.stage(
        {
            "gone.rs": None,
            "less.rs": RUST[: RUST.index("#[should")] + "fn last() { two() }\n",
        }
    )
    blank.stage(
        {"a.zig": zig + 'test "a" { a(); }\n', "a.d": d + "@safe unittest { a(); }\n"}
    )
    assert staged_kinds(blank) == {"gone.rs": ("code", "test")} | dict.fromkeys(
        ["less.rs", "a.zig", "a.d"], ("test",)
    )
    assert staged_kinds(blank, (("other", ("*.rs",)),))["gone.rs"] == ("other",)


def test_scripts_links_and_submodules(blank):
    commit = blank.commit({"old": "#!/bin/sh\n"})
    blank.stage(
        {
            "old": None,
            "run": "#!/bin/sh\n",
            "run_tests": "#!/bin/sh\n",
            "VERSION": "1",
            "exe": "",
            "LICENSE": "",
        }
    )
    (blank.path / "link").symlink_to("run")
    blank.git("add", "link")
    blank.git("update-index", "--chmod=+x", "exe", "LICENSE")
    for path in ("vendor/lib.js", "tests/corpus"):
        blank.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
    assert staged_kinds(blank) == {
        **dict.fromkeys(["old", "run", "exe", "vendor/lib.js"], ("code",)),
        **dict.fromkeys(["run_tests", "tests/corpus"], ("test",)),
        **dict.fromkeys(["VERSION", "LICENSE", "link"], ("other",)),
    }


def test_huge_files_get_a_kind_without_being_read_whole(blank):
    code = "let a = b + 1;\n" * 1_000_000
    blank.stage(
        {
            "data": code,
            "installer": "#!/bin/sh\n" + code,
            "table.rs": code,
            "tested.rs": code + "#[test] fn a() {}\n",
        }
    )
    tracemalloc.start()
    try:
        kinds = staged_kinds(blank)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kinds == {
        "data": ("other",),
        "installer": ("code",),
        "table.rs": ("code",),
        "tested.rs": ("code", "test"),
    }
    assert peak < len(code) / 2


def changed(path, old=trees.PLAIN_FILE, new=trees.PLAIN_FILE):
    return trees.FileChange(path, trees.Entry(old, "1"), trees.Entry(new, "2"))


@pytest.mark.parametrize(
    ("globs", "covered"),
    [
        ("vendor/lib", True),
        ("vendor/lib/", True),
        ("vendor/lib/**", True),
        ("/vendor/lib/*", True),
        ("vendor/*/src/*.c", True),
        ("vendor/**/*.c", True),
        ("**/lib/*.c", True),
        ("lib/", True),
        ("vendor/lib/*.c !vendor/lib/", False),
        ("vendor/library/**", False),
        ("vendor/*.c", False),
        ("**/src/*.c", False),
        ("*.c", False),
    ],
)
@pytest.mark.parametrize("mode", [trees.SUBMODULE, trees.SYMLINK])
def test_a_glob_covers_what_stands_for_its_folder(globs, covered, mode):
    file = changed("vendor/lib", old=mode, new=trees.ABSENT)
    assert covers(tuple(globs.split()), file) == covered


def test_a_glob_for_a_folder_covers_no_plain_file_of_that_name():
    assert not covers(("vendor/lib/**",), changed("vendor/lib"))


PROSE = """
    README README.md docs/guide.rst docs/commands/init.md CHANGES.txt LICENSE-MIT
    LICENSE-2.0.txt docs/logo.PNG changelog.d/12.bugfix src/shop/NOTES.md"""
NOT_PROSE = """
    requirements.txt CMakeLists.txt docs/page.mdx logo.svg README.py readme.sh
    history.json license-check CODEOWNERS tests/expected.md Makefile
    CLAUDE.md src/claude.local.md Agents.md GEMINI.md .claude/commands/ship.md
    .github/copilot-instructions.md .github/instructions/a.md .Cursor/rules/a.md
    plugin/skills/a/reference.md docs/a/SKILL.md .clinerules/a.md a.prompt.md"""


def test_prose_is_what_only_people_read():
    def only_people_read(path):
        return is_prose(changed(path), [path_kind(path)]) and not is_obeyed(path)

    assert [path for path in PROSE.split() if not only_people_read(path)] == []
    assert [path for path in NOT_PROSE.split() if only_people_read(path)] == []


@pytest.mark.parametrize("mode", [trees.EXECUTABLE, trees.SYMLINK, trees.SUBMODULE])
def test_prose_is_a_plain_file_on_both_sides(mode):
    assert is_prose(changed("README.md", old=trees.ABSENT), ["other"])
    assert not is_prose(changed("README.md", old=mode), ["other"])
    assert not is_prose(changed("README.md", new=mode), ["other"])
