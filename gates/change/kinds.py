"""Whether a path is a test, code or other, by the conventions of its language."""

import functools
from collections.abc import Sequence
from enum import Enum, auto

from gates.change import kind_names as names
from gates.repo.git import Repo
from gates.repo.trees import EXECUTABLE, REGULAR, SUBMODULE, Entry, FileChange
from gates.system.files import MB
from gates.system.globs import matcher

TEST, CODE, OTHER = "test", "code", "other"
Overrides = Sequence[tuple[str, tuple[str, ...]]]

# The languages whose source files hold their own tests.
INLINE_TEST_LANGUAGES = ("rs", "zig", "d")
_LARGEST_PARSED = 2 * MB


class _Holds(Enum):
    """What a folder's name says that it holds."""

    ANYTHING = auto()
    TESTS = auto()
    PROBABLY_TESTS = auto()  # like `foo-test`, which may be a package of that name
    SPECS = auto()
    DATA = auto()
    DOCS = auto()


_TEST_LIKE = (_Holds.TESTS, _Holds.PROBABLY_TESTS)


def _parts(name: str) -> list[str]:
    return name.lower().replace("-", "_").replace(".", "_").replace(" ", "_").split("_")


def _is_test_level(word: str) -> bool:
    """As in `unittest` and `e2etest`."""
    return "test" in word and word.replace("test", "") in names.LEVELS


def _names_test_folder(name: str) -> bool:
    parts = _parts(name)
    joined = "".join(parts)
    if joined in names.TEST_FOLDERS or name in names.EXACT_TEST_FOLDERS:
        return True
    if joined.endswith("tests") or "tests" in parts or parts[-1] == "e2e":
        return True
    if ".Test." in name or name.endswith(".Specs"):
        return True
    return _is_test_level(joined) or _is_test_level(parts[-1])


def _by_folder_name(name: str) -> _Holds:
    parts = _parts(name)
    joined = "".join(parts)
    if joined.endswith(names.NOT_ABOUT_TESTING):
        return _Holds.ANYTHING
    if _names_test_folder(name):
        return _Holds.TESTS
    if parts[-1] == "test" or name.endswith("Test") or joined.endswith(names.HELPERS):
        return _Holds.PROBABLY_TESTS
    if joined in ("spec", "specs"):
        return _Holds.SPECS
    if name in names.DATA_FOLDERS:
        return _Holds.DATA
    if joined in names.DOC_FOLDERS:
        return _Holds.DOCS
    return _Holds.ANYTHING


def _is_main_set(name: str) -> bool:
    """Under `src/`, for Gradle, Maven and sbt: `main`, `jvmMain`."""
    return name == "main" or name.endswith("Main")


def _is_test_set(name: str) -> bool:
    """Likewise: `it`, `jvmTest`, `testDebug`, `androidTestFree`."""
    if name == "it" or name.endswith("Test"):
        return True
    flavour = name.removeprefix("androidTest").removeprefix("test")
    return flavour != name and flavour[:1].isupper()


def _starts_tests(above: _Holds, name: str, child: str) -> bool:
    """Whether all is tests from the folder `name` down."""
    own = _by_folder_name(name)
    if own is _Holds.TESTS:
        return True
    if above is _Holds.SPECS and (
        own is _Holds.DATA or name in names.SPEC_DATA_FOLDERS
    ):
        return True
    if name != "src":
        return False
    in_test_module = above is _Holds.PROBABLY_TESTS and _is_main_set(child)
    return in_test_module or _is_test_set(child)


@functools.lru_cache(maxsize=8192)
def _holds(folder: str) -> _Holds:
    """By every name on the way down to `folder`."""
    path = folder.split("/")
    if not names.TOP_TEST_FOLDERS.isdisjoint([path[0].lower(), "/".join(path[:2])]):
        return _Holds.TESTS
    holds = _Holds.ANYTHING
    if _parts(path[0])[0].rstrip("0123456789") == "test":
        holds = _Holds.PROBABLY_TESTS
    in_source = False
    for name, child in zip(path, [*path[1:], ""], strict=True):
        if _starts_tests(holds, name, child):
            return _Holds.TESTS
        if holds is _Holds.PROBABLY_TESTS and name in ("src", "lib"):
            holds = _Holds.ANYTHING
        elif holds is _Holds.ANYTHING:
            holds = _by_folder_name(name)
            if holds is _Holds.SPECS and in_source:
                holds = _Holds.ANYTHING
        in_source = in_source or name == "src"
    return holds


def _is_in_main_set(folder: str) -> bool:
    """Below `src/main/`, only the module above can make packages tests."""
    above, _, below = f"/{folder}".partition("/src/")
    return _is_main_set(below.partition("/")[0]) and _holds(above[1:]) not in _TEST_LIKE


def _is_shipped(folder: str, extension: str) -> bool:
    if extension in names.JVM:
        return _is_in_main_set(folder)
    if extension == "m" and "@" in folder:  # The methods of a MATLAB class.
        return _holds(folder) is not _Holds.TESTS
    for root in names.SHIPPED_FROM.get(extension, ()):
        above, found, below = f"/{folder}/".partition(f"/{root}/")
        if not found or below.startswith(("test/", "spec/")):
            continue
        if _holds(above[1:]) not in (_Holds.TESTS, _Holds.SPECS):
            return extension != "swift" or "Test" not in folder
    return False


def _is_test_folder(folder: str, extension: str) -> bool:
    """For source files, whose language has a say."""
    if extension in names.NAMESPACED:
        above, source, below = f"{folder}/".partition("src/")
        folder = above + source + f"/{below}".replace("/Test/", "/")[1:]
    name = folder.rpartition("/")[2]
    is_go_test_package = extension == "go" and name.startswith("test")
    if is_go_test_package and not name.startswith(("testnet", "testimon", "tester")):
        return True
    if _holds(folder) is _Holds.SPECS:
        return extension in names.SPEC_LANGUAGES
    if _holds(folder) in _TEST_LIKE:
        return True
    return any(own in f"/{folder}/" for own in names.OWN_FOLDERS.get(extension, ()))


def _is_test_name(stem: str, extension: str) -> bool:
    parts = _parts(stem)
    joined = "".join(parts)
    if extension == "go" and parts[-1] == "test":
        return stem.endswith("_test")
    if not names.DOTTED_WORDS.isdisjoint(stem.lower().split(".")[1:]):
        return True
    if joined.endswith(names.NOT_ABOUT_TESTING):
        return False
    if joined in names.TEST_FILES:
        return True
    if "test" in parts and parts[-1] in names.HELPER_WORDS:
        return True
    first = names.FIRST_WORDS.get(parts[0], ())
    last = names.LAST_WORDS.get(parts[-1], ())
    if len(parts) > 1 and (extension in first or extension in last):
        return True
    return any(
        stem[1:].endswith(end) and extension in used
        for end, used in names.CLASS_ENDINGS.items()
    )


def _is_ruby_test(folder: str, stem: str, extension: str) -> bool:
    named_so = extension == "rb" and stem.endswith(("_spec", "_test"))
    return named_so and _holds(folder) in (_Holds.TESTS, _Holds.SPECS)


def _source_kind(folder: str, stem: str, extension: str) -> str:
    if _is_shipped(folder, extension) and not _is_ruby_test(folder, stem, extension):
        return CODE
    if _is_test_folder(folder, extension):
        return TEST
    if stem == "test":
        is_command = folder.rpartition("/")[2] in names.NOT_BARE_TEST_FOLDERS
        return TEST if extension in names.BARE_TEST and not is_command else CODE
    return TEST if _is_test_name(stem, extension) else CODE


def _data_kind(folder: str, stem: str, extension: str) -> str:
    top = folder.partition("/")[0]
    holds = _Holds.ANYTHING if _is_in_main_set(folder) else _holds(folder)
    if holds is _Holds.DOCS or top.lower() in names.DOC_FOLDERS or top == ".github":
        return OTHER
    if holds in _TEST_LIKE or holds is _Holds.DATA:
        return TEST
    if extension in names.PAGES and holds is not _Holds.SPECS:
        return TEST if stem.endswith((".test", "_test")) else CODE
    return OTHER


def _split(path: str) -> tuple[str, str, str]:
    folder, _, name = path.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    return (folder, stem, extension.lower()) if dot else (folder, name, "")


def _is_paperwork(path: str, stem: str, extension: str) -> bool:
    if path.endswith(names.LOCKS):
        return True
    return extension in names.TEXT and stem.lower().partition("-")[0] in names.ABOUT


def _is_source(folder: str, stem: str, extension: str) -> bool:
    if extension:
        return extension in names.SOURCE and not stem.endswith(".gradle")
    is_build_file = not stem.islower() or stem == "dune"
    return folder.rpartition("/")[2] in names.PROGRAM_FOLDERS and not is_build_file


def _is_a_label(folder: str, stem: str, extension: str) -> bool:
    """Whether the ending names no file type: `.env.test`, towncrier's `12.feature`."""
    if extension != "feature":
        return stem.startswith((".env", "Dockerfile"))
    *above, name = folder.lower().split("/")
    return name in names.NEWS_FOLDERS and "features" not in above


@functools.lru_cache(maxsize=8192)
def _by_convention(path: str) -> str:
    folder, stem, extension = _split(path)
    if _is_paperwork(path, stem, extension):
        return OTHER
    if extension == "in" and "." in stem:  # `config.h.in` becomes `config.h`.
        folder, stem, extension = _split(path[:-3])
    if _is_source(folder, stem, extension):
        return _source_kind(folder, stem, extension)
    if extension in names.TESTS_ONLY and not _is_a_label(folder, stem, extension):
        return TEST
    if stem.endswith((".approved", ".verified", ".tftest")):
        return TEST
    return _data_kind(folder, stem, extension)


def overridden_kind(path: str, overrides: Overrides) -> str | None:
    """The kind that the policy gives to `path`, if it gives one."""
    for kind, globs in reversed(overrides):
        if matcher(globs)(path):
            return kind
    return None


def path_kind(path: str, overrides: Overrides = ()) -> str:
    """From the name alone."""
    return overridden_kind(path, overrides) or _by_convention(path)


def _regular_sides(file: FileChange) -> list[Entry]:
    return [side for side in (file.new, file.old) if side.mode in REGULAR]


def _is_script(repo: Repo, file: FileChange) -> bool:
    if EXECUTABLE in (file.old.mode, file.new.mode):
        return True
    return any(repo.blob(side.id, 2).startswith(b"#!") for side in _regular_sides(file))


def _mentions_tests(repo: Repo, side: Entry) -> bool:
    tail = b""
    for chunk in repo.stream(side.id):
        if b"test" in tail + chunk:
            return True
        tail = chunk[-3:]
    return False


@functools.lru_cache(maxsize=256)
def _inline_kinds(repo: Repo, file: FileChange, language: str) -> tuple[str, ...]:
    from gates.change.inline_tests import split

    sides = _regular_sides(file)
    if any(repo.size(side.id) > _LARGEST_PARSED for side in sides):
        # Too large to see which part changed, so it may be either.
        may_hold_tests = any(_mentions_tests(repo, side) for side in sides)
        return (CODE, TEST) if may_hold_tests else (CODE,)
    texts = {side: repo.blob(side.id) for side in sides}
    old_code, old_tests = split(texts.get(file.old, b""), language)
    new_code, new_tests = split(texts.get(file.new, b""), language)
    if old_tests == new_tests:
        return (CODE,)
    return (TEST,) if old_code == new_code else (CODE, TEST)


def _submodule_kind(path: str, overrides: Overrides) -> str:
    """A glob that covers all of a folder covers a submodule there."""
    chosen = overridden_kind(f"{path}/", overrides)
    return chosen or (TEST if _holds(path) in _TEST_LIKE else CODE)


def file_kinds(
    repo: Repo, file: FileChange, overrides: Overrides = ()
) -> tuple[str, ...]:
    """What a change to a file touches. Reads blobs only where the name cannot tell."""
    chosen = overridden_kind(file.path, overrides)
    if chosen:
        return (chosen,)
    if SUBMODULE in (file.old.mode, file.new.mode):
        return (_submodule_kind(file.path, overrides),)
    kind = _by_convention(file.path)
    folder, stem, extension = _split(file.path)
    if kind == CODE and extension in INLINE_TEST_LANGUAGES:
        return _inline_kinds(repo, file, extension)
    is_unknown = kind == OTHER and not _is_paperwork(file.path, stem, extension)
    if is_unknown and not extension and _is_script(repo, file):
        return (_source_kind(folder, stem, extension),)
    return (kind,)
