"""The part of a settings file that is about tests. The rest is blanked, lines kept."""

import re

from gates.change.weakened_tests import settings_files as formats

RUNS_TESTS = (
    r"\b(?:py\.?test|jest|vitest|mocha|ava|tap|rspec|phpunit|tox|nox|ctest|nextest|c8|nyc"
    r"|tarpaulin|llvm-cov|unittest|coverage report|node --test|gotestsum"
    r"|(?:go|GO\)|cargo|npm|pnpm|yarn|bun|deno|dotnet|mix|swift|playwright|rake|make)"
    r"(?: run)? test"
    r"|(?:mvnw?|gradlew?)(?= .{0,300}?(?:[tT]est|verify|check|build|package|[\\$])))"
    r"\b(?![-_.=<>/@:\[\]]|\":)"
)
_COMMENT = r"""("[^"\n]*"|'[^'\n]*')|(?:(?<!\S)(?:#|//|;)[^\n]*|<!--.*?(?:-->|\Z))"""
_SECTION = (
    r"\[+(?:tool[.:])?(?:pytest|coverage|testenv|tox|test\]|lib\]|bin\]|package\])"
)
_PACKAGE_KEY = r'"(?:jest|mocha|ava|nyc|c8|tap|vitest)"\s*:\s*\{'
_PACKAGE_SCRIPT = r'"(?:(?:test|cov)[\w:-]*)"\s*:\s*"(?:[^"\\\n]|\\.)*"'
_BUILD_BLOCK = r"\b(?:test|Test|jacoco\w*|kover|testOptions)\b[^\n{]{0,40}\{"
_BUILD_LINE = r"\btest\.\w+[^\n]*"
_MAVEN = (
    r"<artifactId>(?:maven-(?:surefire|failsafe)|jacoco-maven)-plugin<.*?(?:</plugin>|\Z)"
    r"|<(?:maven\.test\.[\w.]+|skipTests|skipITs|jacoco[\w.]*|test|\w*[gG]roups)>[^<]*<"
)
_PROGRAM_OPTION = (
    r"\b(?:collect_ignore\w*|minimum_coverage\w*|filter_run\w*|exclude_pattern)\b"
)
_PROGRAM_LIST = rf"{_PROGRAM_OPTION}[^\n(\[]*+[(\[]"
_IN_PROGRAM = (
    rf"{_PROGRAM_OPTION}[^\n(\[]*+"
    r"|def pytest_(?:collection_modifyitems|ignore_collect|runtest_\w+|sessionfinish)"
    r"(?:[^\n]|\n(?=[\s)]))*"
)
# These hold prose, with words such as "deselect" and "ignore".
_MARKERS = r"(?m)^(?:markers|filterwarnings) *=.*(?:\n[ \t]+.*)*"
_NO_COMMAND = r"\b(?:install|name:)"
_THRESHOLD = r"(?i)\s*+(?:min_?coverage|coverage_?(?:min|threshold))\b"
_COVERAGE_BLOCK = r"(?i)\b(?:coverage|jacoco\w*|nyc|c8)\b[^\n{]{0,40}\{"
_COVERAGE_PART = r"\[(?:tool\.)?coverage.*?(?=\n\[|\Z)|>jacoco-.*?(?:</plugin>|\Z)"
_CI_SWITCH = r"\b(?:continue-on-error|allow_failure|if): *(?:true|false)\b"

Span = tuple[int, int]


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _matches(pattern: str, text: str) -> list[Span]:
    return [found.span() for found in re.finditer(pattern, text, re.DOTALL)]


def past_bracket(text: str, opener: int) -> int:
    depth = 0
    for found in re.compile(r""""[^"\n]*"|'[^'\n]*'|[][(){}]""").finditer(text, opener):
        if found[0] in "([{":
            depth += 1
        elif found[0] in ")]}":
            depth -= 1
            if depth == 0:
                return found.end()
    return len(text)


def _blocks(pattern: str, text: str) -> list[Span]:
    spans = [(0, 0)]
    for start, end in _matches(pattern, text):
        if start >= spans[-1][1]:
            spans.append((start, past_bracket(text, end - 1)))
    return spans


def about_coverage(path: str, text: str) -> list[Span]:
    """Where `exclude` and `include` pick code to measure, and not tests to run."""
    if re.search(r"(?:nycrc|c8rc|cov\w*)[\w.]*$", path):
        return [(0, len(text))]
    return _blocks(_COVERAGE_BLOCK, text) + _matches(_COVERAGE_PART, text)


def _sections(text: str) -> list[Span]:
    starts = [found.start() for found in re.finditer(r"(?m)^\[", text)]
    spans = zip(starts, [*starts[1:], len(text)], strict=False)
    about_tests = re.compile(_SECTION)
    found = []
    for start, end in spans:
        if not about_tests.match(text, start):
            continue
        if text.startswith(("[lib]", "[[bin]", "[package]"), start):  # Cargo's
            switch = re.compile(r"(?m)^(?:test|doctest|autotests) *=.*")
            found += [one.span() for one in switch.finditer(text, start, end)]
        else:
            found.append((start, end))
    return found


def _commands(text: str) -> list[Span]:
    """The lines that run tests or set a threshold, and a CI step's switches by them."""
    lines = list(re.finditer(r"(?:[^\n\\]|\\\n?)*+\n?", text))
    running = {
        number
        for number, line in enumerate(lines)
        if re.search(RUNS_TESTS, line[0]) and not re.search(_NO_COMMAND, line[0])
    }
    spans = []
    for number, line in enumerate(lines):
        is_near = not running.isdisjoint(range(number - 2, number + 4))
        is_switch = is_near and re.search(_CI_SWITCH, line[0])
        if number in running or is_switch or re.match(_THRESHOLD, line[0]):
            spans.append(line.span())
    return spans


def _spans(form: str, text: str) -> list[Span]:
    if form == formats.SECTIONS:
        return _sections(text)
    if form == formats.PACKAGE:
        return _blocks(_PACKAGE_KEY, text) + _matches(_PACKAGE_SCRIPT, text)
    if form == formats.BLOCKS:
        return _blocks(_BUILD_BLOCK, text) + _matches(_BUILD_LINE, text)
    if form == formats.MAVEN:
        return _matches(_MAVEN, text)
    if form == formats.PROGRAM:
        return _blocks(_PROGRAM_LIST, text) + _matches(_IN_PROGRAM, text)
    return _commands(text) if form == formats.COMMANDS else [(0, len(text))]


def about_tests(path: str, text: str) -> str:
    text = re.sub(
        _COMMENT, lambda found: found[1] or _blank(found[0]), text, flags=re.S
    )
    text = re.sub(_MARKERS, lambda found: _blank(found[0]), text)
    spans = _spans(formats.settings_format(path) or "", text)
    pieces, position = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [_blank(text[position:start]), text[start:end]]
            position = end
    return " ".join(pieces)
