"""Runner settings that leave out tests, let them fail, or lower a threshold.

Every format is read as names and values. What moves between files is no change.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.kind_names import words
from gates.change.weakened_tests import places
from gates.change.weakened_tests import settings_files as formats
from gates.change.weakened_tests.places import Versions, Weakening
from gates.change.weakened_tests.settings_text import (
    RUNS_TESTS,
    about_tests,
    past_bracket,
)

# Names are compared in lower case, without `-`, `_` and `.`.
# Each new value of these leaves out more.
_EXCLUDING = words("""
    collectignore collectignoreappend collectignoreextend collectignoreglob deselect
    exclude excludecategories excludedgroups excludegroup excludepattern excludes
    excludespecpattern excludetags excludetestsmatching filterrunexcluding grepinvert
    ignore ignoreglob modulepathignorepatterns norecursedirs skip testignore
    testpathignorepatterns testskippattern""")
_FILTERING = words("""
    defaultfilter dtest fgrep filter filterrun filterrunincluding grep groups
    includetags includetestsmatching onlyif run tag testcasefilter testnamepattern tests
    testpathpattern testpathpatterns""")
_SHORT_FILTERS = words("-k -m -t -g -x -E")
# Each value that these lose leaves out more.
_INCLUDING = words("""
    directory files include includes pattern pythonclasses pythonfiles pythonfunctions
    roots spec specpattern testdir testmatch testpaths testregex""")
_THRESHOLDS = words("""
    branches covfailunder failunder failunderlines functions lines min minimum
    minimumcoverage minvalue statements target threshold total""")
_HARMFUL_WHEN_ON = words("""
    allowfailure bail0 changed collectonly continueonerror dmaventestfailureignore
    dmaventestskip dryrun dskiptests ignorefailures ignoreoutcome invert lastfailed lf
    maventestfailureignore maventestskip norun onlychanged passwithnotests short skip
    skipits skiptests testfailureignore dangerouslyignoreunhandlederrors""")
_HARMFUL_WHEN_OFF = words("""
    autotests checkcoverage doctest enabled if isenabled test testenabled xfailstrict""")
# Tests are not found in such places, or are found only there.
_NO_TESTS = words("""
    build cache config configdefaults coverage defaultexclude dist egg exclude fixture
    fixtures git info lib modules next node out rootdir target tox vendor venv doc docs
    setup py d ts js""")
_ALL_TESTS = words("""
    c cjs cts it j java js jsx lib m mjs mts py rb rootdir s spec specs src sx t test
    tests ts tsx x packages""")
_SWALLOWED = r"\|\| *(?:true|:|exit 0|echo)|; *(?:true|exit 0)|(?m:^\t@?-)"
_IN_HOOK = r"\b(?:skip|xfail|deselected|remove|pop|outcome|exitstatus)\b|items\[:\]|return +(?!None)"
_NAME = r"(?<![\w./*$-])(-{0,2}[A-Za-z][\w.-]*+)"
_VALUE = r""""((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|([^\s,\[\](){}"'<>]++)"""

EXCLUDES, INCLUDES, AT_LEAST, RUNS = "excludes", "includes", "at least", "runs"


class Setting(NamedTuple):
    effect: str
    name: str
    value: str
    path: str
    line: int

    @property
    def shown(self) -> str:
        return f"{self.name} {self.value}"


def _values(text: str) -> list[str]:
    found = ("".join(parts) for parts in re.findall(_VALUE, text))
    return [value for value in found if value not in ("", "-", "=", ":")]


def _flag_value(text: str, start: int) -> list[str]:
    found = re.compile(rf"(?:=|[ \t]+|[\"'],\s*)(?!-|\"-|'-)(?:{_VALUE})").match(
        text, start
    )
    return (
        _values(found[0].lstrip("= \t").removeprefix('",').removeprefix("',"))
        if found
        else []
    )


def _key_values(text: str, start: int) -> list[str] | None:
    """None if the name that ends at `start` is no key."""
    if text.startswith(">", start):  # XML
        inside = re.compile(r">(?:\s*+<\w+>)?([^<]*)").match(text, start)
        return _values(inside[1]) if inside else []
    sign = re.compile(r"""["']?[ \t]*+(?:\+?=|:|(?=[(\d"'{]))[ \t]*+""").match(
        text, start
    )
    if sign is None:
        return None
    start = sign.end()
    if text.startswith(("[", "("), start):
        return _values(text[start : past_bracket(text, start)])
    if text.startswith("{", start):
        return []
    # The rest of the line, and the lines of a list below it.
    rest = re.compile(r"[^\n,}]*+(?:\n[ \t]+(?![^\n]*?(?:=|: |:\n))[^\n}]*+)*+").match(
        text, start
    )
    return _values(rest[0]) if rest else []


def _is_only(value: str, harmless: frozenset[str]) -> bool:
    return harmless.issuperset(re.findall(r"[a-z]+", value.lower()))


def _effects(name: str, key: str, values: list[str]) -> Iterator[tuple[str, str]]:
    first = values[0].lower() if values else "true"
    is_flag = name.startswith("-")
    if key in _HARMFUL_WHEN_ON and (
        first == "true" or (is_flag and key != "skip" and first != "false")
    ):
        yield EXCLUDES, ""
    elif key in _HARMFUL_WHEN_OFF and first == "false":
        yield EXCLUDES, first
    elif key in _THRESHOLDS:
        if re.fullmatch(r"\d+(\.\d+)?%?", first):
            yield AT_LEAST, first.rstrip("%")
    elif first in ("true", "false") and values:
        return
    elif name == "-x":  # Gradle's
        yield from ((EXCLUDES, value) for value in values if value in ("test", "check"))
    elif key in _EXCLUDING:
        yield from ((EXCLUDES, v) for v in values if not _is_only(v, _NO_TESTS))
    elif name in _SHORT_FILTERS or (
        key in _FILTERING and (is_flag or key not in ("run", "tests"))
    ):
        yield from (
            (EXCLUDES, v)
            for v in values[:1]
            if v not in ("pytest", "coverage", "unittest")
        )
    elif key in _INCLUDING:
        yield from ((INCLUDES, value) for value in values)


def _settings(path: str, text: str) -> Iterator[Setting]:
    text = text.replace('\\"', "'")
    line, position = 1, 0
    for found in re.finditer(_NAME, text):
        name = found[1]
        key = re.sub(
            r"[-_.]",
            "",
            name.lower().removeprefix("config.").removeprefix("simplecov."),
        )
        if text[found.start() - 1 : found.start()] == "/" or not _is_known(name, key):
            continue
        line += text.count("\n", position, found.start())
        position = found.start()
        values = (
            _flag_value(text, found.end())
            if name[0] == "-"
            else _key_values(text, found.end())
        )
        if values is None:
            continue
        for effect, value in _effects(name, key, values):
            yield Setting(effect, name, value, path, line)
    yield from _of_commands(path, text)


def _is_known(name: str, key: str) -> bool:
    tables = (
        _EXCLUDING,
        _FILTERING,
        _INCLUDING,
        _THRESHOLDS,
        _HARMFUL_WHEN_ON,
        _HARMFUL_WHEN_OFF,
    )
    return name in _SHORT_FILTERS or any(key in table for table in tables)


def _of_commands(path: str, text: str) -> Iterator[Setting]:
    form = formats.settings_format(path)
    runs_tests = re.compile(RUNS_TESTS)
    for number, line in enumerate(text.split("\n"), 1):
        if form == formats.PROGRAM:
            for found in re.findall(_IN_HOOK, line):
                yield Setting(EXCLUDES, "a hook with", found, path, number)
            continue
        runner = runs_tests.search(line)
        if runner is None or form not in (
            formats.PACKAGE,
            formats.COMMANDS,
            formats.SECTIONS,
        ):
            continue
        if form == formats.SECTIONS and not re.match(r"commands|\s", line):
            continue
        yield Setting(RUNS, runner[0], "", path, number)
        for found in re.findall(_SWALLOWED, line):
            yield Setting(EXCLUDES, runner[0], found, path, number)
        arguments = (
            re.split(r"&&|\|\||;", line[runner.end() :])[0]
            .replace('"', " ")
            .replace("'", " ")
            .split()
        )
        for before, word in zip(["", *arguments], arguments, strict=False):
            is_path = "/" in word or word in ("test", "tests", "spec")
            if is_path and word[0] not in "-$>" and before not in _TAKES_A_PATH:
                yield Setting(INCLUDES, "path", word, path, number)


_TAKES_A_PATH = words(
    "--config -c --require -r -o > --cov --manifest-path --import -f --ignore --deselect"
)


def _identity(setting: Setting) -> tuple[str, str]:
    return re.sub(r"[-_.]", "", setting.name.lower()), setting.value.strip("./")


def _only_in(these: Sequence[Setting], those: Sequence[Setting]) -> list[Setting]:
    known = set(map(_identity, those))
    return [setting for setting in these if _identity(setting) not in known]


def _with_effect(settings: Sequence[Setting], effect: str) -> list[Setting]:
    return [setting for setting in settings if setting.effect == effect]


def _narrowed(old: Sequence[Setting], new: Sequence[Setting]) -> Iterator[Setting]:
    """Lists of what to run that lost an entry, or that replace the default."""
    lost, gained = _only_in(old, new), _only_in(new, old)
    for name in dict.fromkeys(setting.name for setting in new):
        were = [setting for setting in old if setting.name == name]
        losses = [setting for setting in lost if setting.name == name]
        gains = [setting for setting in gained if setting.name == name]
        if losses and not gains:
            yield losses[0]._replace(name=f"{name} without")
        elif (losses or not were) and not any(
            _is_only(one.value, _ALL_TESTS) for one in gains
        ):
            yield from gains[:1]


def _lowered(old: Sequence[Setting], new: Sequence[Setting]) -> Iterator[Setting]:
    def by_name(settings: Sequence[Setting]) -> dict[str, list[Setting]]:
        found: dict[str, list[Setting]] = {}
        for setting in sorted(settings, key=lambda one: -float(one.value)):
            found.setdefault(_identity(setting)[0].removeprefix("cov"), []).append(
                setting
            )
        return found

    after = by_name(new)
    for name, before in by_name(old).items():
        left = after.get(name, [])
        for was, now in zip(before, left, strict=False):
            if float(now.value) < float(was.value):
                yield now._replace(value=f"from {was.value} to {now.value}")
        for was in before[len(left) :]:
            yield was._replace(value=f"{was.value} is gone")


def _compare(
    old: Sequence[Setting], new: Sequence[Setting], is_new_job: bool
) -> Iterator[Weakening]:
    fewer = _only_in(_with_effect(new, EXCLUDES), old)
    fewer += _narrowed(_with_effect(old, INCLUDES), _with_effect(new, INCLUDES))
    for setting in fewer:
        if not is_new_job or formats.settings_format(setting.path) not in (
            formats.COMMANDS,
            formats.PACKAGE,
        ):
            yield Weakening(
                setting.path, setting.line, places.DESELECTED, setting.shown
            )
    ran = _with_effect(old, RUNS)
    if ran and not _with_effect(new, RUNS):
        yield Weakening(
            ran[0].path, ran[0].line, places.DESELECTED, f"{ran[0].name} is not run"
        )
    for setting in _lowered(_with_effect(old, AT_LEAST), _with_effect(new, AT_LEAST)):
        yield Weakening(
            setting.path, setting.line, places.LOWERED_THRESHOLD, setting.shown
        )


def in_settings(files: Sequence[Versions]) -> list[Weakening]:
    old: list[Setting] = []
    new: list[Setting] = []
    hints = {}
    for file in files:
        was, now = about_tests(file.path, file.old), about_tests(file.path, file.new)
        if was.split() == now.split():
            continue
        old += _settings(file.path, was)
        new += _settings(file.path, now)
        line = (
            now.count("\n", 0, len(now) - len(now.lstrip())) + 1 if now.strip() else 1
        )
        hints[file.path] = Weakening(file.path, line, places.RUNNER_CONFIG)
    # A further command with a filter of its own runs more tests, not fewer.
    is_new_job = len(_with_effect(new, RUNS)) > len(_with_effect(old, RUNS))
    found = list(_compare(old, new, is_new_job))
    for place in found:
        hints.pop(place.path, None)
    return [*found, *hints.values()]
