"""Whether a path is a test, code or other, by the conventions of languages and test frameworks."""

import functools
from collections.abc import Sequence

from gates.change import kind_names as names
from gates.repo.git import Repo
from gates.repo.trees import REGULAR, SUBMODULE, FileChange
from gates.system.globs import matcher

TEST, CODE, OTHER = "test", "code", "other"
Overrides = Sequence[tuple[str, tuple[str, ...]]]

# What a folder holds. `_NAMED` is a folder like `foo-test`: tests, unless it turns out to be a package of that name.
_ANYTHING, _TESTS, _NAMED, _SPECS, _DATA, _DOCS = range(6)


def _parts(name: str) -> list[str]:
    return name.lower().replace("-", "_").replace(".", "_").replace(" ", "_").split("_")


def _by_folder_name(name: str) -> int:
    parts = _parts(name)
    joined = "".join(parts)
    if joined.endswith(names.NOT_ABOUT_TESTING):
        return _ANYTHING
    if (
        joined in names.TEST_FOLDERS
        or name in names.EXACT_TEST_FOLDERS
        or joined.endswith("tests")
        or "tests" in parts
    ):
        return _TESTS
    if parts[-1] == "e2e" or ".Test." in name or name.endswith(".Specs"):
        return _TESTS
    if any(
        "test" in word and word.replace("test", "") in names.LEVELS
        for word in (joined, parts[-1])
    ):
        return _TESTS
    if parts[-1] == "test" or name.endswith("Test") or joined.endswith(names.HELPERS):
        return _NAMED
    if joined in ("spec", "specs"):
        return _SPECS
    return (
        _DATA
        if name in names.DATA_FOLDERS
        else _DOCS
        if joined in names.DOC_FOLDERS
        else _ANYTHING
    )


def _is_main_set(name: str) -> bool:
    """Under `src/`, for Gradle, Maven and sbt: `main`, `jvmMain`."""
    return name == "main" or name.endswith("Main")


def _is_test_set(name: str) -> bool:
    """Likewise: `it`, `jvmTest`, `testDebug`, `androidTestFree`."""
    flavour = name.removeprefix("androidTest").removeprefix("test")
    return (
        name == "it"
        or name.endswith("Test")
        or (flavour != name and flavour[:1].isupper())
    )


@functools.lru_cache(maxsize=8192)
def _place(folder: str) -> int:
    path = folder.split("/")
    if (
        path[0].lower() in names.TOP_TEST_FOLDERS
        or "/".join(path[:2]) in names.TOP_TEST_FOLDERS
    ):
        return _TESTS
    place = _NAMED if _parts(path[0])[0].rstrip("0123456789") == "test" else _ANYTHING
    in_source = False
    for name, child in zip(path, [*path[1:], ""], strict=True):
        own = _by_folder_name(name)
        if own == _TESTS or (
            place == _SPECS and (own == _DATA or name in names.SPEC_DATA_FOLDERS)
        ):
            return _TESTS
        if name == "src" and (
            _is_test_set(child) or (place == _NAMED and _is_main_set(child))
        ):
            return _TESTS
        if place == _NAMED and name in ("src", "lib"):
            place = _ANYTHING
        elif not place and not (own == _SPECS and in_source):
            place = own
        in_source = in_source or name == "src"
    return place


def _is_in_main_set(folder: str) -> bool:
    """Whatever the packages below `src/main/` are called, only the module above it can make them tests."""
    above, _, below = f"/{folder}".partition("/src/")
    return _is_main_set(below.partition("/")[0]) and _place(above[1:]) not in (
        _TESTS,
        _NAMED,
    )


def _is_shipped(folder: str, extension: str) -> bool:
    if extension in names.JVM:
        return _is_in_main_set(folder)
    if extension == "m" and "@" in folder:  # The methods of a MATLAB class.
        return _place(folder) != _TESTS
    for root in names.SHIPPED_FROM.get(extension, ()):
        above, found, below = f"/{folder}/".partition(f"/{root}/")
        if (
            found
            and _place(above[1:]) not in (_TESTS, _SPECS)
            and not below.startswith(("test/", "spec/"))
        ):
            return extension != "swift" or "Test" not in folder
    return False


def _is_test_folder(folder: str, extension: str) -> bool:
    """For source files, whose language has a say."""
    if extension in names.NAMESPACED:
        above, source, below = f"{folder}/".partition("src/")
        folder = above + source + f"/{below}".replace("/Test/", "/")[1:]
    place, name = _place(folder), folder.rpartition("/")[2]
    if (
        extension == "go"
        and name.startswith("test")
        and not name.startswith(("testnet", "testimon", "tester"))
    ):
        return True
    if place == _SPECS:
        return extension in names.SPEC_LANGUAGES
    return place in (_TESTS, _NAMED) or any(
        own in f"/{folder}/" for own in names.OWN_FOLDERS.get(extension, ())
    )


def _is_test_name(stem: str, extension: str) -> bool:
    parts = _parts(stem)
    joined = "".join(parts)
    if extension == "go" and parts[-1] == "test":
        return stem.endswith("_test")
    if not names.DOTTED_WORDS.isdisjoint(stem.lower().split(".")[1:]):
        return True
    if joined.endswith(names.NOT_ABOUT_TESTING):
        return False
    if joined in names.TEST_FILES or (
        "test" in parts and parts[-1] in names.HELPER_WORDS
    ):
        return True
    first, last = (
        names.FIRST_WORDS.get(parts[0], ()),
        names.LAST_WORDS.get(parts[-1], ()),
    )
    if len(parts) > 1 and (extension in first or extension in last):
        return True
    return any(
        stem[1:].endswith(end) and extension in used
        for end, used in names.CLASS_ENDINGS.items()
    )


def _source_kind(folder: str, stem: str, extension: str) -> str:
    is_ruby_test = (
        extension == "rb"
        and stem.endswith(("_spec", "_test"))
        and _place(folder) in (_TESTS, _SPECS)
    )
    if _is_shipped(folder, extension) and not is_ruby_test:
        return CODE
    if _is_test_folder(folder, extension):
        return TEST
    if stem == "test":
        is_test = (
            extension in names.BARE_TEST
            and folder.rpartition("/")[2] not in names.NOT_BARE_TEST_FOLDERS
        )
        return TEST if is_test else CODE
    return TEST if _is_test_name(stem, extension) else CODE


def _data_kind(folder: str, stem: str, extension: str) -> str:
    top, place = (
        folder.partition("/")[0],
        _ANYTHING if _is_in_main_set(folder) else _place(folder),
    )
    if place == _DOCS or top.lower() in names.DOC_FOLDERS or top == ".github":
        return OTHER
    if place in (_TESTS, _NAMED, _DATA):
        return TEST
    if extension in names.PAGES and place != _SPECS:
        return TEST if stem.endswith((".test", "_test")) else CODE
    return OTHER


def _split(path: str) -> tuple[str, str, str]:
    folder, _, name = path.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    return (folder, stem, extension.lower()) if dot else (folder, name, "")


def _is_paperwork(path: str, stem: str, extension: str) -> bool:
    return path.endswith(names.LOCKS) or (
        extension in names.PROSE and stem.lower().partition("-")[0] in names.ABOUT
    )


def _is_source(folder: str, stem: str, extension: str) -> bool:
    if extension:
        return extension in names.SOURCE and not stem.endswith(".gradle")
    return (
        folder.rpartition("/")[2] in names.PROGRAM_FOLDERS
        and stem.islower()
        and stem != "dune"
    )  # Not a build file.


def _by_convention(path: str) -> str:
    folder, stem, extension = _split(path)
    if _is_paperwork(path, stem, extension):
        return OTHER
    if (
        extension == "in" and "." in stem
    ):  # `config.h.in` is filled in to make `config.h`.
        folder, stem, extension = _split(path[:-3])
    if _is_source(folder, stem, extension):
        return _source_kind(folder, stem, extension)
    if extension in names.TESTS_ONLY and not stem.startswith((".env", "Dockerfile")):
        return TEST
    return (
        TEST
        if stem.endswith((".approved", ".verified", ".tftest"))
        else _data_kind(folder, stem, extension)
    )


def _overridden(path: str, overrides: Overrides) -> str | None:
    return next(
        (kind for kind, globs in reversed(overrides) if matcher(globs)(path)), None
    )


def path_kind(path: str, overrides: Overrides = ()) -> str:
    """From the name alone."""
    return _overridden(path, overrides) or _by_convention(path)


def _is_script(repo: Repo, file: FileChange) -> bool:
    sides = [side for side in (file.new, file.old) if side.mode in REGULAR]
    return any(side.mode == "100755" for side in sides) or any(
        repo.blob(side.id)[:2] == b"#!" for side in sides
    )


def _inline_kinds(repo: Repo, file: FileChange, language: str) -> tuple[str, ...]:
    from gates.change.inline_tests import split

    old, new = (
        split(repo.blob(side.id) if side.mode in REGULAR else b"", language)
        for side in (file.old, file.new)
    )
    return tuple(
        kind
        for kind, was, now in zip((CODE, TEST), old, new, strict=True)
        if was != now
    ) or (CODE,)


def file_kinds(
    repo: Repo, file: FileChange, overrides: Overrides = ()
) -> tuple[str, ...]:
    """What a change to a file touches. Reads its blobs only where the name cannot tell."""
    if chosen := _overridden(file.path, overrides):
        return (chosen,)
    if SUBMODULE in (file.old.mode, file.new.mode):
        return (TEST if _place(file.path) in (_TESTS, _NAMED) else CODE,)
    kind = _by_convention(file.path)
    folder, stem, extension = _split(file.path)
    if kind == CODE and extension in ("rs", "zig", "d"):
        return _inline_kinds(repo, file, extension)
    if (
        kind == OTHER
        and not extension
        and not _is_paperwork(file.path, stem, extension)
        and _is_script(repo, file)
    ):
        return (_source_kind(folder, stem, extension),)
    return (kind,)
