"""The files that a task names, where it has no `Write ownership`."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator

from gates.tasks.markdown import Section, items
from gates.tasks.outline import is_files_label
from gates.tasks.ownership import clean_globs
from gates.tasks.values import paths_in

_ONLY_READ = (
    r"(?i)\W*(?:read|ref(?:erence)?s?|see|check|inspect|review|verify|no|none)\b"
)
_EXTENSIONS = (
    "c|cc|cfg|cjs|cpp|cs|csproj|css|dart|ex|exs|go|gradle|h|hpp|html|ini|java|js|json"
    "|jsx|kt|kts|lock|lua|md|mdx|mjs|php|prisma|proto|ps1|py|rb|rs|scala|scss|sh|sql"
    "|svelte|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml"
)
_FILE_NAME = (
    rf"[\w.*-]+\.(?:{_EXTENSIONS})|(?:Docker|Make|Gem|Just|Proc)file"
    r"|\.(?:\w+ignore|env[\w.]*|\w+rc|editorconfig)"
)
# Libraries, and the documents that a plan points to
_NO_FILE_TO_WRITE = (
    r"(?:[A-Z]\w*|node|next|vue)\.js"
    r"|(?:plan|spec|tasks|design|requirements|research|data-model|quickstart)\.md"
)
# Parentheses belong to a path only around a folder's name, as in app/(shop)/page.tsx.
_WORD = r"(?a)(?:[\w.@*~/\\:\[\]{}$+-]|(?<=/)\([\w-]+\)(?=/))+"
_REFERENCE = r"(?i)\b(?:per|see|according to) +\S+"
# Without a final slash, only its first name tells a folder from `and/or`.
_FOLDER = r"(?:src|lib|app|apps|packages|tests?|docs|backend|frontend)(?:/[\w.-]+)+"
_ABSOLUTE = r"~|[A-Za-z]:[/\\]|/(?:Users|home|mnt|workspaces?)/"


def _globs(words: Iterable[str]) -> Iterator[str]:
    for word in words:
        if re.match(_ABSOLUTE, word):  # on somebody's machine
            word = "**/" + re.split(r"[/\\]", word.rstrip("/\\"))[-1]
        with contextlib.suppress(ValueError):  # It is outside the project, or no path.
            yield from clean_globs(word)


def _is_call(word: str) -> bool:
    return "(" in word[-2:]


def _in_file_lists(section: Section) -> Iterator[str]:
    lines = section.lines
    labels = [at for at in range(1, len(lines)) if is_files_label(lines[at])]
    for start, end in itertools.pairwise([*labels, len(lines)]):
        for item in items(lines[start:end]):
            if re.match(_ONLY_READ + r"(?![./-]\w)", item.text):
                continue
            # What follows a dash is a remark, and its code spans are no files.
            text = re.split(r"(?<=`) +[-\u2013\u2014]+ ", item.text)[0]
            if "`" in text:
                yield from (word for word in paths_in(text) if not _is_call(word))
            else:
                yield from (word for word in _words(text) if _is_path(word))


def _words(text: str) -> list[str]:
    return [word.rstrip(".:_") for word in re.findall(_WORD, text.replace("**", " "))]


def _is_path(word: str) -> bool:
    word = re.sub(r":\d[\d-]*$", "", word)
    if "://" in word or re.fullmatch(_NO_FILE_TO_WRITE, word):
        return False
    folder, _, name = word.rpartition("/")
    if not name:  # a folder, unless it is a route
        return re.match(r"\.?[A-Za-z]", folder) is not None
    if re.fullmatch(_FILE_NAME, name):
        return True
    has_extension = re.fullmatch(r".*\w\.[a-z]\w{0,7}", name) is not None
    return folder != "" and has_extension


def _mentioned(section: Section) -> Iterator[str]:
    for line in section.lines:
        if line.fence:
            continue
        for word in _words(re.sub(_REFERENCE, "", line.text)):
            if _is_path(word):
                # A bare name in a sentence may be in any folder.
                yield word if "/" in word else f"**/{word}"
            elif re.fullmatch(_FOLDER, word):
                yield f"{word}/"


def listed_files(section: Section) -> list[str]:
    """Those under `Files:`; else, for a box, those in its text."""
    listed = list(_globs(_in_file_lists(section)))
    if listed or section.head.level:
        return listed
    return list(_globs(_mentioned(section)))
