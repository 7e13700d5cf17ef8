"""One edit at a time, in each language and each kind of settings file."""

import pytest

from gates.change.weakened_tests.files import in_tests
from gates.change.weakened_tests.places import Versions
from gates.change.weakened_tests.settings import in_settings
from gates.change.weakened_tests.settings_files import settings_format
from tests.weakened.samples import samples


def kinds(path, old, new):
    files = [Versions(path, old, new)]
    found = in_settings(files) if settings_format(path) else in_tests(files, False)
    return {place.kind for place in found if place.blocks} or {"none"}


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.path)
def test_each_edit_gets_its_verdict(sample):
    wrong = []
    for kind, edits in sample.edits.items():
        for edit in edits:
            found = kinds(sample.path, sample.text, sample.edited(edit))
            is_right = found != {"none"} if kind == "any" else found == {kind}
            if not is_right:
                wrong.append(f"{edit}: {sorted(found)}, not {kind}")
    assert not wrong, "\n".join(wrong)
