"""Runner settings that leave out tests, let them fail, or lower a threshold.

The changed files are taken together, so what moves between them is no change.
"""

from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places
from gates.change.weakened_tests.places import Versions, Weakening
from gates.change.weakened_tests.settings_files import WITH_COMMANDS, settings_format
from gates.change.weakened_tests.settings_names import ALL_TESTS
from gates.change.weakened_tests.settings_text import about_tests
from gates.change.weakened_tests.settings_values import (
    AT_LEAST,
    EXCLUDES,
    INCLUDES,
    RUNS,
    Setting,
    is_made_of,
    settings_in,
)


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


def _narrowed(old: Sequence[Setting], new: Sequence[Setting]) -> Iterator[Setting]:
    """Lists of what to run that lost an entry, or that replace the default."""
    before = _by_key(INCLUDES, old)
    for key, now in _by_key(INCLUDES, new).items():
        was = before.get(key, [])
        lost, gained = _only_in(was, now), _only_in(now, was)
        if lost and not gained:
            yield now[0]._replace(value=f"without {lost[0].value}")
        elif lost or not was:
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


def _deselecting(old: Sequence[Setting], new: Sequence[Setting]) -> list[Setting]:
    found = [*_only_in(_having(EXCLUDES, new), old), *_narrowed(old, new)]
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
    by_kind = {
        places.DESELECTED: _deselecting(old, new),
        places.LOWERED_THRESHOLD: list(_lowered(old, new)),
    }
    found = [
        Weakening(setting.path, setting.line, kind, setting.shown)
        for kind, settings in by_kind.items()
        for setting in settings
    ]
    named = {place.path for place in found}
    return found + [hint for hint in hints if hint.path not in named]
