"""Each file in `edits/` holds sample files, and edits with the verdict on each.

`=== PATH` begins a sample, and `--- KIND` its edits of one kind, `any` or `none`.
An edit is one line, `OLD ==> NEW`, in which `\\n` is a newline. ` &&& ` joins several.
"""

from pathlib import Path
from typing import NamedTuple


class Sample(NamedTuple):
    path: str
    text: str
    edits: dict[str, list[str]]  # by kind

    def edited(self, edit):
        text = self.text
        for step in edit.replace("\\n", "\n").split(" &&& "):
            old, _, new = step.partition(" ==>")
            assert old in text, old
            text = text.replace(old, new.removeprefix(" "), 1)
        return text


def _sample(entry):
    content, *sections = entry.split("\n--- ")
    path, _, text = content.partition("\n")
    lines = [section.rstrip("\n").split("\n") for section in sections]
    return Sample(path, text + "\n", {kind: edits for kind, *edits in lines})


def samples():
    files = sorted(Path(__file__).with_name("edits").iterdir())
    text = "\n" + "".join(file.read_text() for file in files)
    return [_sample(entry) for entry in text.split("\n=== ")[1:]]
