"""Runner settings that leave out tests, let them fail, or lower a threshold.

The changed files are taken together, so what moves between them is no change.
"""

import functools
import re
from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places
from gates.change.weakened_tests.places import Versions, Weakening
from gates.change.weakened_tests.settings_files import WITH_COMMANDS, settings_format
from gates.change.weakened_tests.settings_names import ALL_TESTS, EXCLUDING
from gates.change.weakened_tests.settings_text import about_tests
from gates.change.weakened_tests.settings_values import (
    AT_LEAST,
    EXCLUDES,
    HOOK,
    INCLUDES,
    RUNS,
    Setting,
    is_made_of,
    settings_in,
)

_LINES_OF_A_PART = 15
_MOST_LINES = 3000
_ONE_FILE = r"[^*]*\w\.\w+"
# What these say holds for every run.
_WITHOUT_PARTS = (".cfg", ".ini", ".py", ".rb", "pyproject.toml", "pytest.toml")
_STUB = r"\b(?:echo|exit)\b|(?:\"|run: )true\b"


def _only_in(these: Sequence[Setting], those: Sequence[Setting]) -> list[Setting]:
    known = {(one.key, one.value.strip("./")) for one in those}
    return [one for one in these if (one.key, one.value.strip("./")) not in known]


def _having(effect: str, settings: Sequence[Setting]) -> list[Setting]:
    return [setting for setting in settings if setting.effect == effect]


def _by_key(effect: str, settings: Sequence[Setting]) -> dict[str, list[Setting]]:
    found: dict[str, list[Setting]] = {}
    for setting in _having(effect, settings):
        # `--cov-fail-under` and `fail_under` are one threshold.
        found.setdefault(setting.key.removeprefix("cov"), []).append(setting)
    return found


def _were_renamed(lost: list[Setting], gained: list[Setting]) -> bool:
    """Only a folder or a pattern can give way to a part of itself."""
    are_files = all(re.fullmatch(_ONE_FILE, one.value) for one in lost)
    return are_files and len(gained) >= len(lost)


def _narrowed(old: Sequence[Setting], new: Sequence[Setting]) -> Iterator[Setting]:
    """Lists of what to run that lost an entry, or that replace the default."""
    before = _by_key(INCLUDES, old)
    for key, now in _by_key(INCLUDES, new).items():
        was = before.get(key, [])
        lost, gained = _only_in(was, now), _only_in(now, was)
        if lost and not gained:
            yield now[0]._replace(value=f"without {lost[0].value}")
        elif not was or not _were_renamed(lost, gained):
            covers_all = any(is_made_of(one.value, ALL_TESTS) for one in gained)
            yield from [] if covers_all else gained[:1]


def _highest_first(thresholds: list[Setting]) -> list[Setting]:
    return sorted(thresholds, key=lambda one: -float(one.value))


def _lowered(old: Sequence[Setting], new: Sequence[Setting]) -> Iterator[Setting]:
    after = _by_key(AT_LEAST, new)
    for key, before in _by_key(AT_LEAST, old).items():
        were, are = _highest_first(before), _highest_first(after.get(key, []))
        for was, now in zip(were, are, strict=False):
            if float(now.value) < float(was.value):
                yield now._replace(value=f"from {was.value} to {now.value}")
        for was in were[len(are) :]:
            yield was._replace(value=f"{was.value} is gone")


def _is_reworded(new: Setting, gone: Sequence[Setting]) -> bool:
    """Of a filter in place of another. Only one that adds to the old is narrower."""
    if new.key in EXCLUDING:  # Each value of a list stands by itself.
        return False
    before = [one.value for one in gone if one.key == new.key and one.value]
    return bool(before) and not any(value in new.value for value in before)


def _deselecting(old: Sequence[Setting], new: Sequence[Setting]) -> list[Setting]:
    gone = _only_in(_having(EXCLUDES, old), new)
    come = _only_in(_having(EXCLUDES, new), old)
    found = [one for one in come if not _is_reworded(one, gone)]
    found += _narrowed(old, new)
    ran, run = _having(RUNS, old), _having(RUNS, new)
    if ran and not run:
        return [*found, ran[0]._replace(value="is no longer run")]
    if len(run) > len(ran):  # A further command with its own filter runs more tests.
        return [one for one in found if settings_format(one.path) not in WITH_COMMANDS]
    return found


def _handed_over(old: list[Setting], new: list[Setting], text: str) -> list[Setting]:
    """The paths of a command that gave way to an unknown one, which names them too."""
    if len(_having(RUNS, new)) >= len(_having(RUNS, old)):
        return []
    return [one for one in _only_in(_having(INCLUDES, old), new) if one.value in text]


@functools.lru_cache(maxsize=16)
def _new_parts(file: Versions) -> list[range]:
    """The lines of each new profile, job or project. It takes nothing from the old."""
    old, new = file.old.split("\n"), file.new.split("\n")
    has_grown = len(old) + _LINES_OF_A_PART <= len(new) <= _MOST_LINES
    if not has_grown or file.path.endswith(_WITHOUT_PARTS):
        return []
    from difflib import SequenceMatcher

    return [
        range(start + 1, end + 1)
        for _, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes()
        if (end - start) - (last - first) >= _LINES_OF_A_PART
    ]


def _may_run_otherwise(file: Versions) -> bool:
    """Whether a new line may run the tests by a script, or an unknown runner."""
    lines = set(file.new.split("\n")) - set(file.old.split("\n"))
    text = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    return "test" in text.lower() and not re.search(_STUB, text)


def _is_in_doubt(setting: Setting, files: Sequence[Versions]) -> bool:
    if setting.effect == RUNS:
        return any(map(_may_run_otherwise, files))
    own = [file for file in files if file.path == setting.path]
    if setting.name == HOOK:  # What it does may have moved there from a fixture.
        return all(
            one.new.count(setting.value) <= one.old.count(setting.value) for one in own
        )
    return any(setting.line in part for file in own for part in _new_parts(file))


def _first_line(text: str) -> int:
    blank = len(text) - len(text.lstrip())
    return text.count("\n", 0, blank) + 1 if text.strip() else 1


def in_settings(files: Sequence[Versions]) -> list[Weakening]:
    old: list[Setting] = []
    new: list[Setting] = []
    hints = []
    for file in files:
        was, now = about_tests(file.path, file.old), about_tests(file.path, file.new)
        if was.split() != now.split():
            before = list(settings_in(file.path, was))
            after = list(settings_in(file.path, now))
            old += before
            new += after + _handed_over(before, after, now)
            hints.append(Weakening(file.path, _first_line(now), places.RUNNER_CONFIG))
    left_out = _deselecting(old, new)
    by_kind = {
        places.DESELECTED: [one for one in left_out if not _is_in_doubt(one, files)],
        places.LOWERED_THRESHOLD: list(_lowered(old, new)),
    }
    found = [
        Weakening(setting.path, setting.line, kind, setting.shown)
        for kind, settings in by_kind.items()
        for setting in settings
    ]
    named = {place.path for place in found}
    return found + [hint for hint in hints if hint.path not in named]
