"""Edits to files that the user owns: nothing else changes, and they can be undone to the byte."""

import json
import random
import re

import pytest
import yaml
from pre_commit.clientlib import load_config

from gates.hooks.config_file import HOOK_IDS
from gates.repo.edits import edited
from gates.setup.config import with_gates, without_gates
from gates.setup.source import Source, manifest
from gates.system import json_edit
from gates.system.errors import Refused

SOURCE = Source(
    "https://example.com/gates", "1.0"
)  # a rev that YAML would read as a number
ENTRY = "- repo: https://example.com/a\n  rev: v1  # pinned\n  hooks:\n  - id: a\n"
LAYOUTS = {
    "flush": f"# top\nrepos:\n{ENTRY}",
    "wide": "repos:\n-   repo: x\n    rev: v1\n    hooks:\n    -   id: a\n    # -   id: off\n",
    "spaced": f"---\nrepos:\n{ENTRY}\n# second\n{ENTRY}\n{ENTRY}\n# about ci\nci:\n  skip: [a]\n...\n",
    "block scalar last": f"repos:\n{ENTRY}    files: |\n      # no comment\n      - x\n\n\nfail_fast: true\n",
    "anchors": "x: &h\n  - id: a\nrepos:\n  - repo: x\n    rev: v1\n    hooks: *h\n",
    "dash alone": "repos:\n  -\n    repo: x\n    rev: v1\n    hooks: [{id: a}]\n",
    "flow": '{"repos": [{"repo": "x", "rev": "v1", "hooks": [{"id": "a"}]}]}\n',
    "empty": "# nothing yet\nrepos: []  # soon\n",
    "indented": "  repos:\n    - repo: x\n      rev: v1\n      hooks:\n        - id: é😀\n",
    "a stranger's pii-gate": "repos:\n- repo: x\n  rev: v1\n  hooks:\n  - id: pii-gate\n",
    "plain exclude": f"exclude: ^docs/  # why\nrepos:\n{ENTRY}",
    "quoted exclude": f'exclude: "^docs/|\\\\.svg$"\nrepos:\n{ENTRY}',
    "verbose exclude": f"repos:\n{ENTRY}exclude: |\n  (?x)^(\n    docs/.*  # why\n  )$\n",
    "folded exclude": f"exclude: >-\n  ^docs/\nrepos:\n{ENTRY}",
}
SAVED = {
    "clean": lambda data: data,
    "Windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "mixed line ends": lambda data: data.replace(b"\n", b"\r\n", 2),
    "no last newline": lambda data: data.rstrip(b"\n"),
}


@pytest.mark.parametrize("source", [SOURCE, None])
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_our_hooks_go_last_and_come_out_to_the_byte(layout, saved, source, tmp_path):
    before = SAVED[saved](LAYOUTS[layout].encode())
    after = edited(before, "config", lambda text: with_gates(text, source))
    (tmp_path / "config").write_bytes(after)
    config = load_config(tmp_path / "config")
    assert [hook["id"] for hook in config["repos"][-1]["hooks"]] == list(HOOK_IDS)
    assert re.search(config["exclude"], ".reviews/ab/c.json")
    assert not re.search(config["exclude"], "src/a.py")
    assert bool(re.search(config["exclude"], "docs/a")) == ("exclude" in layout)
    assert saved != "Windows" or after.count(b"\n") == after.count(b"\r\n")
    assert edited(after, "config", lambda text: with_gates(text, source)) == after
    assert edited(after, "config", without_gates) == before


def test_the_indentation_is_the_files_own():
    added = "    # -   id: off\n-   repo: https://example.com/gates\n    rev: '1.0'\n    hooks:\n    -   id: agents-gate\n"
    assert added in with_gates(LAYOUTS["wide"], SOURCE)


def test_local_hooks_are_the_manifests():
    for local, shipped in zip(
        yaml.safe_load(with_gates(None, None))["repos"][0]["hooks"],
        manifest(),
        strict=True,
    ):
        assert local.pop("entry").endswith(shipped["entry"].removeprefix("gates"))
        assert local.pop("language") == "system"
        assert local == {
            k: v
            for k, v in shipped.items()
            if k not in ("entry", "language", "description")
        }


def test_a_pasted_entry_is_completed_and_keeps_its_comments():
    pasted = "repos:\n- repo: https://example.com/gates\n  rev: '1.0'  # ours\n  hooks:\n  - id: review-gate\n"
    after = with_gates(pasted, SOURCE)
    assert pasted in after
    assert sorted(re.findall(r"id: (\S+)", after)) == sorted(HOOK_IDS)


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
