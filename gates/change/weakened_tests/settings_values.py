"""The options in the text of a runner's settings, in any format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.change.weakened_tests import settings_files as formats
from gates.change.weakened_tests import settings_names as known
from gates.change.weakened_tests.settings_text import (
    RUNS_TESTS,
    about_coverage,
    past_bracket,
)

# What an option does.
EXCLUDES, INCLUDES, AT_LEAST, RUNS = "excludes", "includes", "at least", "runs"

HOOK = "a hook with"

_LONGEST_VALUE = 20_000
_MOST_BLOCKS = 20
_NAME = r"(?<![\w./*$-])-{0,2}[A-Za-z][\w.-]*+"
_VALUE = r""""((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|([^\s,\[\](){}"'<>]++)"""
_AFTER_FLAG = r"""(?:=|[ \t]+|["'],\s*)(?!["']?-)"""
_AFTER_KEY = r"""["']?[ \t]*+(?:[+:?]?=|:|(?=[(\d"'{]))[ \t]*+"""
_BEFORE_MODULE = r"(?i)(?:python[\w.]*[)}]?|run)(?: -\w+)* $"
_ELEMENT = r">([^<]*)"
# The rest of the line, and the lines of a list below it.
_PLAIN_LIST = r"[^\n,}]*+(?:\n[ \t]++(?![^\n]*?(?:=|: |:\n))[^\n}]*+)*+"
_IGNORES_FAILURE = r"\|\| *(?:true|:|exit 0|echo)|; *(?:true|exit 0)|^\t@?-"
_PICKS_PACKAGES = (
    r"\| *(?:e?grep|rg|sed|awk|head|tail) [^|)]*+(?=[|)])"
    r"|(?<= )(?:-pl|--package|--projects?|--lib|--bins?|--test(?= \w))\b"
    r"|(?<=cargo test )-p\b"
)
_IN_HOOK = (
    r"\b(?:skip|xfail|deselected|remove|pop|exitstatus)\b|\.outcome(?= *=[^=])"
    r"|items\[:\]|return +(?!None)"
)


class Setting(NamedTuple):
    effect: str
    name: str
    value: str
    path: str
    line: int

    @property
    def key(self) -> str:
        return _key(self.name)

    @property
    def shown(self) -> str:
        return f"{self.name} {self.value}"


def _key(name: str) -> str:
    plain = name.lower().removeprefix("config.").removeprefix("simplecov.")
    return re.sub(r"[-_.]", "", plain)


def is_made_of(value: str, words: frozenset[str]) -> bool:
    return words.issuperset(re.findall(r"[a-z]+", value.lower()))


def _may_be_tests(path: str) -> bool:
    is_aside = not known.BESIDE_TESTS.isdisjoint(path.split("/"))
    return not is_aside and not is_made_of(path, known.NO_TESTS)


def _values(text: str) -> list[str]:
    found = map("".join, re.findall(_VALUE, text))
    return [value for value in found if value not in ("", "-", "=", ":")]


def _flag_values(rest: str) -> list[str]:
    gap = re.match(_AFTER_FLAG, rest)
    value = re.compile(_VALUE).match(rest, gap.end()) if gap else None
    return _values(value[0]) if value else []


def _key_values(rest: str) -> list[str] | None:
    """None if the name before `rest` is no key."""
    element = re.match(_ELEMENT, rest)
    if element:
        return _values(element[1])
    gap = re.match(_AFTER_KEY, rest)
    if gap is None:
        return None
    rest = rest[gap.end() :]
    if rest.startswith(("[", "(")):
        return _values(rest[: past_bracket(rest, 0)])
    plain = re.match(_PLAIN_LIST, rest)
    return _values(plain[0]) if plain and not rest.startswith("{") else []


def _is_switched_on(name: str, first: str) -> bool:
    """A flag is on by itself, whatever follows it."""
    is_switch = name.startswith("-") and _key(name) not in known.EXCLUDING
    return first == "true" or (is_switch and first != "false")


def _excluded(name: str, values: list[str]) -> list[str]:
    key, first = _key(name), values[0].lower() if values else "true"
    if key in known.HARMFUL_WHEN_ON and _is_switched_on(name, first):
        return [""]
    if key in known.HARMFUL_WHEN_OFF and first == "false":
        return [first]
    if first in ("true", "false"):
        return []
    if name == "-t" and first.isdigit():  # Mocha's timeout
        return []
    if name == "-x":  # Gradle's
        return [value for value in values if value in ("test", "check")]
    if key in known.EXCLUDING:
        return [value for value in values if _may_be_tests(value)]
    is_filter = name in known.FILTERING_FLAGS or key in known.FILTERING
    return (
        values[:1] if is_filter and first not in ("pytest", ":focus", "focus") else []
    )


def _effects(name: str, values: list[str]) -> list[tuple[str, str]]:
    if _key(name) in known.THRESHOLDS:
        numbers = [v for v in values[:1] if re.fullmatch(r"[0-9]+(\.[0-9]+)?%?", v)]
        return [(AT_LEAST, number.rstrip("%")) for number in numbers]
    if _key(name) in known.INCLUDING:
        return [(INCLUDES, value) for value in values]
    return [(EXCLUDES, value) for value in _excluded(name, values)]


def _options(path: str, text: str) -> Iterator[tuple[int, Setting]]:
    """Each with its position."""
    line, position, read_to = 1, 0, 0
    for found in re.finditer(_NAME, text):
        name = found[0]
        if _key(name) not in known.KNOWN and name not in (*known.FILTERING_FLAGS, "-x"):
            continue
        if found.start() < read_to and not name.startswith("-"):
            continue  # It is a value in the list of the option before.
        if name == "-m" and re.search(
            _BEFORE_MODULE, text[max(0, found.start() - 20) : found.start()]
        ):
            continue
        line += text.count("\n", position, found.start())
        position = found.start()
        rest = text[found.end() : found.end() + _LONGEST_VALUE]
        values = _flag_values(rest) if name.startswith("-") else _key_values(rest)
        if values is not None:
            read_to = position + sum(map(len, values))
            for effect, value in _effects(name, values):
                yield position, Setting(effect, name, value, path, line)


def _paths_to_run(arguments: str) -> Iterator[str]:
    words = re.sub("[\"']", " ", re.split(r"&&|[|;]", arguments)[0]).split()
    for before, word in zip(["", *words], words, strict=False):
        is_path = "/" in word or word in ("test", "tests", "spec")
        if is_path and word[0] not in "-$>" and before not in known.TAKE_A_PATH:
            yield word


def _of_command(path: str, line: str, number: int) -> Iterator[Setting]:
    runner = re.search(RUNS_TESTS, line)
    if runner is None:
        return
    yield Setting(RUNS, runner[0], "", path, number)
    for ending in re.findall(_IGNORES_FAILURE, line):
        yield Setting(EXCLUDES, runner[0], ending, path, number)
    for found in re.finditer(_PICKS_PACKAGES, line):
        yield Setting(EXCLUDES, runner[0], found[0], path, number)
    for word in _paths_to_run(line[runner.end() :]):
        yield Setting(INCLUDES, "path", word, path, number)


def settings_in(path: str, text: str) -> Iterator[Setting]:
    """`text` is the part of the file that is about tests."""
    text = text.replace('\\"', "'")
    coverage = about_coverage(path, text)[:_MOST_BLOCKS]
    for position, setting in _options(path, text):
        is_list = setting.effect != AT_LEAST and setting.value not in ("", "false")
        if not is_list or not any(start <= position < end for start, end in coverage):
            yield setting
    form = formats.settings_format(path)
    for number, line in enumerate(text.split("\n"), 1):
        is_tox_command = form == formats.SECTIONS and re.match(r"commands|\s", line)
        if form == formats.PROGRAM:
            for word in re.findall(_IN_HOOK, line):
                yield Setting(EXCLUDES, HOOK, word, path, number)
        elif form in formats.WITH_COMMANDS or is_tox_command:
            yield from _of_command(path, line, number)
