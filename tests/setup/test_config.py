"""Edits to files that the user owns: nothing else changes, and they undo exactly."""

import functools
import json
import random
import re

import pytest
import yaml
from pre_commit.clientlib import load_config

from gates.repo.edits import edited
from gates.setup.entries import husky, lefthook, pre_commit, prek
from gates.setup.source import manifest
from gates.system import json_edit
from gates.system.errors import Refused
from gates.trust.hook_configs import Pin, is_given_file, read_config
from tests.setup.helpers import CONFIG

with_gates = functools.partial(pre_commit.with_gates, CONFIG)
without_gates = functools.partial(pre_commit.without_gates, CONFIG)
OUR_IDS = ["commit-gates", "push-gate"]

SOURCE = Pin("https://example.com/gates", "1.0")  # YAML would read that as a number.
ENTRY = "- repo: https://example.com/a\n  rev: v1  # pinned\n  hooks:\n  - id: a\n"
LAYOUTS = {
    "flush": f"# top\nrepos:\n{ENTRY}",
    "wide": "repos:\n-   repo: x\n    rev: v1\n    hooks:\n"
    "    -   id: a\n    # -   id: off\n",
    "spaced": f"---\nrepos:\n{ENTRY}\n# second\n{ENTRY}\n{ENTRY}\n"
    "# about ci\nci:\n  skip: [a]\n...\n",
    "block scalar last": f"repos:\n{ENTRY}    files: |\n      # no comment\n"
    "      - x\n\n\nfail_fast: true\n",
    "anchors": "x: &h\n  - id: a\nrepos:\n  - repo: x\n    rev: v1\n    hooks: *h\n",
    "dash alone": "repos:\n  -\n    repo: x\n    rev: v1\n    hooks: [{id: a}]\n",
    "flow": '{"repos": [{"repo": "x", "rev": "v1", "hooks": [{"id": "a"}]}]}\n',
    "empty": "# nothing yet\nrepos: []  # soon\n",
    "indented": "  repos:\n    - repo: x\n      rev: v1\n      hooks:\n"
    "        - id: é😀\n",
    "a stranger's pii-gate": f"repos:\n{ENTRY}  - id: pii-gate\n",
    "plain exclude": f"exclude: ^docs/  # why\nrepos:\n{ENTRY}",
    "quoted exclude": f'exclude: "^docs/|\\\\.svg$"\nrepos:\n{ENTRY}',
    "verbose exclude": f"repos:\n{ENTRY}exclude: |\n  (?x)^(\n"
    "    docs/.*  # why\n  )$\n",
    "folded exclude": f"exclude: >-\n  ^docs/\nrepos:\n{ENTRY}",
}
SAVED = {
    "clean": lambda data: data,
    "Windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "mixed line ends": lambda data: data.replace(b"\n", b"\r\n", 2),
    "no last newline": lambda data: data.rstrip(b"\n"),
}


# Each way of saving is tried with one of the two kinds of source.
WAYS = list(zip(SAVED, [SOURCE, None, None, SOURCE], strict=True))


@pytest.mark.parametrize(("saved", "source"), WAYS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_our_hooks_go_last_and_come_out_to_the_byte(layout, saved, source, tmp_path):
    before = SAVED[saved](LAYOUTS[layout].encode())
    after = edited(before, "config", lambda text: with_gates(text, source))
    (tmp_path / "config").write_bytes(after)
    config = load_config(tmp_path / "config")
    assert [hook["id"] for hook in config["repos"][-1]["hooks"]] == OUR_IDS
    assert re.search(config["exclude"], ".reviews/ab/c.json")
    assert not re.search(config["exclude"], "src/a.py")
    assert bool(re.search(config["exclude"], "docs/a")) == ("exclude" in layout)
    assert saved != "Windows" or after.count(b"\n") == after.count(b"\r\n")
    assert edited(after, "config", lambda text: with_gates(text, source)) == after
    assert edited(after, "config", without_gates) == before


@pytest.mark.parametrize(
    "globs", [" docs/**", " 'docs/**'  # why", " [docs/**]", "\n    - docs/**  # why"]
)
def test_preks_globs_gain_ours(globs):
    before = f"exclude:\n  glob:{globs}\nrepos:\n{ENTRY}"
    after = with_gates(before, SOURCE)
    assert yaml.safe_load(after)["exclude"]["glob"][::2] == [".reviews/**", "docs/**"]
    assert without_gates(after) == before


def test_the_indentation_is_the_files_own():
    added = (
        "    # -   id: off\n-   repo: https://example.com/gates\n    rev: '1.0'\n"
        "    hooks:\n    -   id: commit-gates\n"
    )
    assert added in with_gates(LAYOUTS["wide"], SOURCE)


def test_local_hooks_are_the_manifests():
    for local, shipped in zip(
        yaml.safe_load(with_gates(None, None))["repos"][0]["hooks"],
        map(manifest().get, OUR_IDS),
        strict=True,
    ):
        assert local.pop("entry").endswith(shipped["entry"].removeprefix("gates"))
        assert local.pop("language") == "system"
        assert local == {
            k: v
            for k, v in shipped.items()
            if k not in ("entry", "language", "description", "additional_dependencies")
        }


def test_a_pasted_entry_is_completed_and_keeps_its_comments():
    head = "repos:\n- repo: https://example.com/gates\n  rev: '1.0'  # ours\n  hooks:\n"
    pasted = f"{head}  - id: review-gate\n"
    after = with_gates(pasted, SOURCE)
    assert pasted in after
    every = ["agents-gate", "pii-gate", "push-gate", "review-gate"]
    assert sorted(re.findall(r"id: (\S+)", after)) == every
    merged = pre_commit.with_one_commit_hook(CONFIG, after)
    assert head in merged and sorted(re.findall(r"id: (\S+)", merged)) == OUR_IDS
    narrowed = after.replace("id: pii-gate\n", "id: pii-gate\n    exclude: ^data/\n")
    assert pre_commit.with_one_commit_hook(CONFIG, narrowed) == narrowed


def test_only_our_hooks_leave_a_shared_local_entry():
    ours = "  - {id: review-gate, name: r, entry: gates check, language: system}\n"
    theirs = "  - {id: pii-gate, name: p, entry: ./scan, language: system}\n"
    assert without_gates(f"repos:\n- repo: local\n  hooks:\n{ours}{theirs}").endswith(
        f"hooks:\n{theirs}"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("repos: [\n", "not valid YAML"),
        (ENTRY, "migrate-config"),
        ("repos:\n- repo: x\n", "not a list of `repos` with `hooks`"),
        (
            f"exclude: &both ^docs/\nrepos:\n{ENTRY}    files: *both\n",
            "cannot edit safely",
        ),
        ("[" * 5000, "not valid YAML"),
    ],
    ids=range(5),
)
def test_a_config_that_cannot_be_edited_is_refused(text, cause):
    with pytest.raises(Refused, match=cause):
        with_gates(text, SOURCE)


def _any_json(rng, depth=3):
    kind = rng.randrange(4 if depth else 2)
    if kind < 2:
        return rng.choice(["a", 'é"],', None, 1.5, [], {}])
    items = [_any_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    return (
        items
        if kind == 2
        else dict(zip(rng.sample("abcd", len(items)), items, strict=True))
    )


def test_rewritten_json_means_the_new_value():
    rng = random.Random(1)
    for _ in range(1000):
        old, new = _any_json(rng), _any_json(rng)
        assert (
            json.loads(
                json_edit.rewrite(
                    json.dumps(old, indent=rng.choice([None, 2, "\t"])), new
                )
            )
            == new
        )


def test_an_old_default_python_is_not_ours():
    for version, overridden in (
        ("python3.9", True),
        ("python3.12", False),
        ("python3", False),
    ):
        config = with_gates(
            f"default_language_version:\n  python: {version}\nrepos:\n{ENTRY}", SOURCE
        )
        assert ("language_version: python3\n" in config) == overridden


LINT = "    lint:\n      run: lint  # why\n"
LOCAL_REPO = '[[repos]]\nrepo = "local"\nhooks = [{ id = "a", name = "a" }]\n'
OTHER_MANAGERS = [
    ("lefthook.yml", f"# top\npre-commit:\n  commands:\n{LINT}\n# end\ncolors: no\n"),
    ("lefthook.yml", "pre-commit:\n    jobs:\n    - run: |\n        a\n\n        b\n"),
    ("lefthook.yml", f"pre-push:\n  commands:\n{LINT}    # off:\n    #   run: x\n"),
    ("lefthook.yml", "# pre-commit:\n#   commands:\n"),
    ("lefthook.yml", "pre-commit:\npre-push:\n  commands:\n"),
    ("lefthook.yml", "pre-commit: {commands: {lint: {run: a}}}\n"),
    (".config/lefthook.yaml", "---\npre-commit:\n  parallel: true\n...\n"),
    ("lefthook.toml", '[pre-commit.commands.lint]\nrun = "a"\n# end\n'),
    ("lefthook.json", '{\n\t"pre-commit": {\n\t\t"jobs": [{"run": "a"}]\n\t}\n}\n'),
    (".husky/pre-commit", "npx lint-staged\n"),
    (".husky/pre-commit", "#!/bin/sh\nlint\nexit 0  # always\n\n# end\n"),
    (".husky/pre-push", "# why\nexec npm test\n"),
    ("prek.toml", f"#:schema x\n\n{LOCAL_REPO}\n# ci\n[update]\ncooldown_days = 1\n"),
    ("prek.toml", f'exclude = "^docs/"  # why\n{LOCAL_REPO}'),
    ("prek.toml", f"exclude = '''\n(?x)^(\n  docs/\n)'''\n{LOCAL_REPO}"),
    ("prek.toml", f'exclude = {{ glob = ["docs/**"] }}\n{LOCAL_REPO}'),
    ("prek.toml", f'exclude = {{ glob = "docs/**" }}\n{LOCAL_REPO}'),
    ("prek.toml", 'repos = [\n  {\n repo = "x", hooks = [{ id = "a" }],\n  },\n]\n'),
    ("prek.toml", "repos = []\n"),
]
EDITORS = {"lefthook": lefthook, "husky": husky, "prek": prek}


@pytest.mark.parametrize(("saved", "source"), WAYS)
@pytest.mark.parametrize(("path", "text"), OTHER_MANAGERS, ids=lambda value: value[:9])
def test_the_same_holds_under_the_other_managers(path, text, saved, source):
    editor = next(EDITORS[name] for name in EDITORS if name in path)
    add = functools.partial(editor.with_gates, path, pin=source)
    before = SAVED[saved](text.encode())
    after = edited(before, path, add)
    config = read_config(path, after.decode("utf-8-sig"))
    assert config.pin == source
    assert config.hook_for("review-gate") or path.endswith("pre-push")
    assert config.hook_for("push-gate") or path.endswith("pre-commit")
    if editor is prek:
        ours = config.ours[0]
        assert not is_given_file(config, ours, ".reviews/ab/c.json")
        assert is_given_file(config, ours, "docs/a") == ("docs" not in text)
    else:
        assert not config.switches
    assert edited(after, path, add) == after

    other = Pin("git@example.com:o'dd/gates.git", "v2")
    repinned = edited(after, path, lambda text: editor.with_gates(path, text, other))
    assert read_config(path, repinned.decode("utf-8-sig")).pin.rev == "v2"
    for data in (after, repinned):
        assert (
            edited(data, path, functools.partial(editor.without_gates, path)) == before
        )


def test_a_command_added_beside_ours_stays():
    ours = lefthook.with_gates("lefthook.yml", "colors: no\n", None)
    left = lefthook.without_gates("lefthook.yml", ours + LINT)
    assert yaml.safe_load(left) == {
        "colors": False,
        "pre-push": {"commands": {"lint": {"run": "lint"}}},
    }


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "lefthook.yml",
            "pre-commit: &both\n  parallel: true\npre-merge-commit: *both\n",
        ),
        ("lefthook.jsonc", '{\n  // why\n  "colors": false,\n}\n'),
    ],
)
def test_a_lefthook_config_that_cannot_be_edited_gets_the_entry_to_paste(path, text):
    with pytest.raises(Refused, match="gates check --all-gates"):
        lefthook.with_gates(path, text, None)


def test_under_prek_ours_has_the_highest_priority():
    theirs = LOCAL_REPO.replace(" }", ', priority = "late" }')
    text = prek.with_gates("prek.toml", f"[priorities]\nlate = 40\n{theirs}", SOURCE)
    assert read_config("prek.toml", text).ours[0].settings["priority"] == 41
