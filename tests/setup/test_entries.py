"""Which edits of a manager's file are about the gates."""

import pytest

from gates.setup.entries import husky, lefthook, pre_commit, prek
from gates.trust.hook_configs import Pin
from gates.trust.hook_entries import (
    changes_gates_entries,
    find_pin,
    weakens_gates_entries,
)
from tests.setup.helpers import CONFIG

PIN = Pin("https://example.com/gates", "v1")
SCRIPT, LEFTHOOK, PREK = "web/.husky/pre-commit", "lefthook.yml", "prek.toml"
WIRED = {
    CONFIG: pre_commit.with_gates(
        CONFIG, "repos:\n- repo: x\n  rev: r1\n  hooks:\n  - id: lint\n", PIN
    ),
    PREK: prek.with_gates(
        PREK, '[[repos]]\nrepo = "x"\nrev = "r1"\nhooks = [{id = "lint"}]\n', PIN
    ),
    LEFTHOOK: lefthook.with_gates(
        LEFTHOOK, "pre-commit:\n  commands:\n    lint:\n      run: r1\n", PIN
    ),
    SCRIPT: "lint r0\n" + husky.with_gates(SCRIPT, "lint r1\n", PIN),
}


def answers(path, old, new):
    assert old in WIRED[path]
    versions = WIRED[path].encode(), WIRED[path].replace(old, new, 1).encode()
    return (
        changes_gates_entries(path, *versions),
        weakens_gates_entries(path, *versions),
    )


@pytest.mark.parametrize("path", WIRED)
def test_under_every_manager(path):
    data = WIRED[path].encode()
    assert answers(path, "r1", "r2") == (False, False)
    assert answers(path, "\n", "\n# a comment\n") == (False, False)
    assert answers(path, "v1", "v2")[0]
    assert answers(path, "example.com", "example.org")[0]
    assert changes_gates_entries(path, data, None)
    assert weakens_gates_entries(path, data, b"\xff")
    assert not weakens_gates_entries(path, None, data)
    on_windows = b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
    assert not changes_gates_entries(path, data, on_windows)
    assert find_pin({path: data}.get, [path]) == PIN


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CONFIG, "id: commit-gates", "id: commit-gates\n    stages: [manual]"),
        (CONFIG, "id: commit-gates", "id: commit-gates\n    entry: 'true'"),
        (CONFIG, "id: commit-gates", "id: review-gate"),
        (CONFIG, "exclude: ", "exclude: .*|"),
        (CONFIG, "repos:", "default_install_hook_types: [commit-msg]\nrepos:"),
        (CONFIG, "repos:", "repos: ["),
        (PREK, 'id = "commit-gates"', 'id = "commit-gates"\nalways_run = false'),
        (LEFTHOOK, "pre-commit:", "pre-commit:\n  skip: true"),
        (LEFTHOOK, "pre-commit:", "pre-commit:\n  exclude_tags: [zz-commit-gates]"),
        (LEFTHOOK, "zz-commit-gates:", "zz-commit-gates:\n      only: [{ref: no}]"),
        (LEFTHOOK, "pre-commit:", "post-commit:"),
        (SCRIPT, "lint r0", "exit 0"),
        (SCRIPT, "lint r0", "exec lint"),
        (SCRIPT, "lint r0", '[ -n "$CI" ] || exit 0'),
        (SCRIPT, "lint r0", "if false; then"),
        (SCRIPT, "lint r0", "export SKIP=commit-gates"),
        (SCRIPT, "!= $$", "= $$"),
        (SCRIPT, "--all-gates || exit", "--all-gates || true"),
        (SCRIPT, "  gates check", "  # gates check"),
    ],
)
def test_what_switches_a_gate_off(path, old, new):
    assert answers(path, old, new) == (True, True)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CONFIG, "exclude: ", "exclude: ^docs/|"),
        (CONFIG, "repos:", "default_stages: [manual]\nrepos:"),  # Ours name their own.
        (CONFIG, "id: lint", "id: code-review-gate"),
        (LEFTHOOK, "run: r1", "run: r1\n      skip: true"),
        (LEFTHOOK, "pre-commit:", "pre-commit:\n  exclude_tags: [lint]"),
        (SCRIPT, "lint r0", "lint || exit 1\nif a; then b || exit; fi"),
        (SCRIPT, "lint r0", "pnpm exec lint-staged"),
        (SCRIPT, "lint r1", "exit 0"),  # Below our entry, it ends only their part.
    ],
)
def test_what_does_not(path, old, new):
    assert answers(path, old, new) == (False, False)


def test_an_update_of_the_pin_needs_a_review_but_is_not_refused():
    assert answers(CONFIG, "v1", "v2") == (True, False)


def test_files_that_override_ours():
    assert changes_gates_entries(PREK, None, b"")
    local = b"pre-commit:\n  commands:\n    zz-commit-gates:\n      skip: true\n"
    assert weakens_gates_entries("lefthook-local.yml", None, local)
    assert not weakens_gates_entries("lefthook-local.yml", None, b"colors: no\n")


def test_aliases_cannot_make_the_comparison_endless():
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    hooks = "[{id: commit-gates, args: *a60, x: &x [*x]}]"
    text = f"a0: &a0 [x]\n{levels}repos: [{{repo: gates, rev: v1, hooks: {hooks}}}]\n"
    assert changes_gates_entries(CONFIG, None, text.encode())
