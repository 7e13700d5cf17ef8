"""Whether a path is a test, code or other, by the conventions of languages and test frameworks."""

import functools
from collections.abc import Sequence

from gates.core import kinds_names as names
from gates.core.policy import matcher
from gates.repo.git import Repo
from gates.repo.trees import REGULAR, SUBMODULE, FileChange

TEST, CODE, OTHER = "test", "code", "other"
Overrides = Sequence[tuple[str, tuple[str, ...]]]

# What a folder holds. `_NAMED` is a folder like `foo-test`: tests, unless it turns out to be a package of that name.
_ANYTHING, _TESTS, _NAMED, _SPECS, _DATA, _MAIN, _DOCS = range(7)


def _parts(name: str) -> list[str]:
    return name.lower().replace("-", "_").replace(".", "_").replace(" ", "_").split("_")


def _is_source_set(name: str) -> bool:
    """Under `src/`, for Gradle, Maven and sbt: `it`, `jvmTest`, `testDebug`, `androidTestFree`."""
    flavour = name.removeprefix("androidTest").removeprefix("test")
    return name == "it" or name.endswith("Test") or (flavour != name and flavour[:1].isupper())


def _by_folder_name(name: str) -> int:
    parts = _parts(name)
    joined = "".join(parts)
    if joined.endswith(names.NOT_ABOUT_TESTING):
        return _ANYTHING
    if joined in names.TEST_FOLDERS or joined.endswith("tests") or "tests" in parts or name.endswith(".Specs"):
        return _TESTS
    if name == "fixtures" or name.lower() in ("__fixtures__", "__snapshots__", "__image_snapshots__"):
        return _TESTS
    if parts[-1] == "e2e" or (joined.endswith("test") and {joined[:-4], parts[-1][:-4]} & names.LEVELS):
        return _TESTS
    if parts[-1] in ("test", "testutils", "testutilities", "testhelpers") or name.endswith(("TestSupport", "Test")):
        return _NAMED
    if parts[0] == "test" and parts[1] in names.LEVELS | {"driver", "cases"}:
        return _TESTS
    return _SPECS if joined in ("spec", "specs") else _ANYTHING


@functools.lru_cache(maxsize=8192)
def _place(folder: str) -> int:
    place, parent = _ANYTHING, ""
    if not names.TOP_TEST_FOLDERS.isdisjoint((folder.partition("/")[0].lower(), "/".join(folder.split("/")[:2]))):
        return _TESTS
    for name in folder.split("/"):
        if parent == "src" and (name == "main" or name.endswith("Main")):
            return _TESTS if place == _NAMED else _MAIN
        own = _TESTS if parent == "src" and _is_source_set(name) else _by_folder_name(name)
        if own == _TESTS or (place == _SPECS and name in names.SPEC_DATA_FOLDERS):
            return _TESTS
        if place == _NAMED and name in ("src", "lib") and "/src/main" not in folder:
            place = _ANYTHING
        elif not place:
            place = own or (_DATA if name in names.DATA_FOLDERS else _DOCS * (name.lower() in names.DOC_FOLDERS))
        parent = name
    return place


def _is_shipped(folder: str, extension: str) -> bool:
    for root in names.SHIPPED_FROM.get(extension, ()):
        above, found, below = f"/{folder}/".partition(f"/{root}/")
        if found and _place(above[1:]) not in (_TESTS, _SPECS) and not below.startswith(("test/", "spec/")):
            return extension != "swift" or "Test" not in folder
    return False


def _is_test_name(stem: str, extension: str) -> bool:
    parts = _parts(stem)
    joined = "".join(parts)
    if extension == "go" and stem.endswith("_test"):
        return True
    if "." in stem and (stem.endswith(".t") or not names.DOTTED_WORDS.isdisjoint(stem.lower().split(".")[1:])):
        return True
    if joined.endswith(names.NOT_ABOUT_TESTING) or (extension == "go" and parts[-1] == "test"):
        return False
    if joined in names.TEST_FILES or stem == "test":
        return True
    if len(parts) > 1:
        if extension in names.FIRST_WORDS.get(parts[0], ()) or extension in names.LAST_WORDS.get(parts[-1], ()):
            return True
        if "test" in parts and parts[-1] in ("helper", "helpers", "util", "utils", "common", "base", "support"):
            return True
    return any(stem.endswith(end) and extension in used for end, used in names.CLASS_ENDINGS.items())


def _source_kind(folder: str, stem: str, extension: str) -> str:
    place = _place(folder)
    is_ruby_test = extension == "rb" and place in (_TESTS, _SPECS) and stem.endswith(("_spec", "_test"))
    if place == _MAIN or (_is_shipped(folder, extension) and not is_ruby_test):
        return CODE
    if place in (_TESTS, _NAMED) or (place == _SPECS and extension in names.SPEC_LANGUAGES):
        return TEST
    return TEST if _is_test_name(stem, extension) or (extension in ("pl", "pm") and "/t/" in f"{folder}/") else CODE


def _split(path: str) -> tuple[str, str, str]:
    folder, _, name = path.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    return (folder, stem, extension.lower()) if dot else (folder, name, "")


def _is_paperwork(path: str, stem: str, extension: str) -> bool:
    return path.endswith(names.LOCKS) or (extension in names.PROSE and stem.lower().partition("-")[0] in names.ABOUT)


def _by_convention(path: str) -> str:
    folder, stem, extension = _split(path)
    if _is_paperwork(path, stem, extension):
        return OTHER
    if extension in names.SOURCE and not stem.endswith(".gradle"):
        return _source_kind(folder, stem, extension)
    if extension in names.TESTS_ONLY or stem.endswith((".approved", ".verified")):
        return TEST
    place = _place(folder)
    if place == _DOCS or folder.partition("/")[0].lower() in names.DOC_FOLDERS or folder.startswith(".github"):
        return OTHER
    if place in (_TESTS, _NAMED, _DATA):
        return TEST
    if extension in names.PAGES and place != _SPECS:
        return TEST if stem.endswith((".test", "_test")) else CODE
    return OTHER


def _overridden(path: str, overrides: Overrides) -> str | None:
    return next((kind for kind, globs in reversed(overrides) if matcher(globs)(path)), None)


def path_kind(path: str, overrides: Overrides = ()) -> str:
    """From the name alone."""
    return _overridden(path, overrides) or _by_convention(path)


def _is_script(repo: Repo, file: FileChange) -> bool:
    sides = [side for side in (file.new, file.old) if side.mode in REGULAR]
    return any(side.mode == "100755" for side in sides) or any(repo.blob(side.id)[:2] == b"#!" for side in sides)


def _inline_kinds(repo: Repo, file: FileChange, language: str) -> tuple[str, ...]:
    from gates.core.kinds_inline import split

    old, new = (split(repo.blob(side.id) if side.mode in REGULAR else b"", language) for side in (file.old, file.new))
    return tuple(kind for kind, was, now in zip((CODE, TEST), old, new, strict=True) if was != now) or (CODE,)


def file_kinds(repo: Repo, file: FileChange, overrides: Overrides = ()) -> tuple[str, ...]:
    """What a change to a file touches. Reads its blobs only where the name cannot tell."""
    if chosen := _overridden(file.path, overrides):
        return (chosen,)
    if SUBMODULE in (file.old.mode, file.new.mode):
        return (TEST if _place(file.path) in (_TESTS, _NAMED) else CODE,)
    kind = _by_convention(file.path)
    folder, stem, extension = _split(file.path)
    if kind == CODE and extension in ("rs", "zig", "d"):
        return _inline_kinds(repo, file, extension)
    if kind == OTHER and not extension and not _is_paperwork(file.path, stem, extension) and _is_script(repo, file):
        return (_source_kind(folder, stem, extension),)
    return (kind,)
