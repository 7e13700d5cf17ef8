"""Prose: documents, changelogs and pictures, which only people read."""

from collections.abc import Sequence

from gates.change.kind_names import words
from gates.change.kinds import OTHER
from gates.repo.trees import ABSENT, PLAIN_FILE, FileChange

# Not `.mdx` or `.svg`, which hold programs.
_DOCUMENTS = words("adoc asciidoc markdown md rdoc rst")
_PICTURES = words("avif bmp gif ico jpeg jpg png webp")
# Programs read `requirements.txt` and `CMakeLists.txt`, so plain text goes by its name.
_PLAIN_TEXT = words("""
    authors changelog changes contributing contributors copying credits history licence
    license news notice readme thanks""")
# As in `LICENSE-MIT` and `COPYING.LESSER`.
_LICENCES = words("""
    agpl apache apache2 bsd cc0 gpl isc lesser lgpl lib mit mpl unlicense zlib""")
# One file for each entry, as towncrier and its like keep them.
_CHANGELOG_FOLDERS = words("changelog changelog.d changes news newsfragments")
_CHANGELOG_ENTRIES = words("bugfix doc feature misc removal txt")


def _is_plain_text_document(name: str) -> bool:
    title, *rest = name.removesuffix(".txt").replace("-", ".").split(".")
    return title in _PLAIN_TEXT and all(
        word in _LICENCES or word.isdigit() for word in rest
    )


def has_prose_name(path: str) -> bool:
    *folders, name = path.lower().split("/")
    stem, _, extension = name.rpartition(".")
    if stem and (extension in _DOCUMENTS or extension in _PICTURES):
        return True
    if folders and folders[-1] in _CHANGELOG_FOLDERS and name[:1].isdigit():
        return extension in _CHANGELOG_ENTRIES
    return _is_plain_text_document(name)


def is_prose(file: FileChange, kinds: Sequence[str]) -> bool:
    """`kinds` is what `file_kinds` gives.

    Does not know which documents a coding agent obeys: `trust.agent_files` does.
    """
    if set(kinds) != {OTHER}:
        return False
    if not {file.old.mode, file.new.mode} <= {ABSENT, PLAIN_FILE}:
        return False
    return has_prose_name(file.path)
