"""Each file in `edits/` holds sample files, and edits with the verdict on each.

`=== PATH` begins a sample, and `--- KIND` its edits of one kind (`none`: no weakening).
An edit is one line, `OLD ==> NEW`, in which `\\n` is a newline. ` &&& ` joins several.
"""

from pathlib import Path

import pytest

from gates.change.weakened_tests.files import in_tests
from gates.change.weakened_tests.places import Versions
from gates.change.weakened_tests.settings import in_settings
from gates.change.weakened_tests.settings_files import settings_format


def samples():
    for file in sorted(Path(__file__).with_name("edits").iterdir()):
        for sample in f"\n{file.read_text()}".split("\n=== ")[1:]:
            content, *sections = sample.split("\n--- ")
            path, _, text = content.partition("\n")
            yield pytest.param(path, text + "\n", sections, id=path)


def edited(text, edit):
    for step in edit.replace("\\n", "\n").split(" &&& "):
        old, _, new = step.partition(" ==>")
        assert old in text, old
        text = text.replace(old, new.removeprefix(" "), 1)
    return text


def kinds(path, old, new):
    files = [Versions(path, old, new)]
    found = in_settings(files) if settings_format(path) else in_tests(files, False)
    return {place.kind for place in found if place.blocks} or {"none"}


@pytest.mark.parametrize(("path", "text", "sections"), list(samples()))
def test_each_edit_gets_its_verdict(path, text, sections):
    wrong = []
    for section in sections:
        kind, *edits = section.strip().split("\n")
        for edit in edits:
            found = kinds(path, text, edited(text, edit))
            if found != {kind}:
                wrong.append(f"{edit}: {sorted(found)}, not {kind}")
    assert not wrong, "\n".join(wrong)
