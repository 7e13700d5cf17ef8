"""Matches a command against `services_table.py`.

The program may stand after any other, as in `docker compose exec db psql ...`: a
database is as lost from a container or another machine as from here.
"""

from itertools import pairwise, takewhile

from gates.guard.command_rules import (
    RUN_ELSEWHERE,
    SHOW_TEXT,
    TAKE_ONLY_DATA,
    as_programs,
)
from gates.guard.command_rules.services_table import SERVICE_PROGRAMS, SERVICES, SQL
from gates.guard.inspection import Inspection
from gates.shell.calls import Call
from gates.shell.walk import Shell, Watcher

_DRY_RUN_OPTIONS = (
    *("--help", "-help", "--dry-run", "--dryrun", "--what-if", "--preview-only"),
    *("--pretend", "--generate-cli-skeleton"),
)
_TEST_SETTINGS = ("RAILS_ENV=test", "MIX_ENV=test", "--env=test", "--env=testing")
_SQL_WORDS = ("drop", "truncate", "delete", "remove")
_MOST_PROGRAMS = 8  # among the words of one command
_MOST_WORDS = 100


def _fits(word: str, term: str) -> bool:
    for choice in term.split("|"):
        start, star, _ = choice.partition("*")
        if word == choice or (star and word.startswith(start)):
            return True
    return False


def _operands_fit(terms: list[str], args: list[str], start: int = 0) -> bool:
    if not terms:
        return True
    term, *later = terms
    for at in range(start, len(args)):
        word = args[at]
        if word.startswith("-"):
            continue
        if term == "...":
            if _operands_fit(later, args, at):
                return True
            continue
        if _fits(word.lower(), term) and _operands_fit(later, args, at + 1):
            return True
        before = args[at - 1] if at else ""
        if not before.startswith("-") or "=" in before:  # It is no option's value.
            return False
    return False


def _options(call: Call) -> set[str]:
    """Without their values, and without those that are set to false."""
    options = {*call.short_options}
    for word in call.args:
        name, _, value = word.partition("=")
        if word.startswith("-") and value not in ("false", "none"):
            options.add(name)
    return options


def _matches(pattern: str, call: Call) -> bool:
    wanted, _, harmless = pattern.partition(" ! ")
    if harmless and any(_fits(word, harmless) for word in call.operands[:3]):
        return False
    options = _options(call)
    terms = []
    for term in wanted.split():
        if not term.startswith("-"):
            terms.append(term)
        elif options.isdisjoint(term.split("|")):
            return False
    return _operands_fit(terms, call.args)


def _is_harmless(call: Call) -> bool:
    """Help, a dry run, or a test database."""
    if "help" in (*call.operands[:1], *call.operands[-1:]) or call.only_shows_help:
        return True
    settings = [*call.args, *(f"{name}={value}" for name, value in call.env.items())]
    names_a_database = any(name.endswith("DATABASE_URL") for name in call.env)
    if not names_a_database and any(each in _TEST_SETTINGS for each in settings):
        return True
    return not _options(call).isdisjoint(_DRY_RUN_OPTIONS)


def _wipes_by_sql(call: Call, shell: Shell, inspection: Inspection) -> bool:
    texts = [*call.args, shell.read(call.stdin)]
    if shell.files:  # One may be a script that this command line has written.
        texts += [shell.read(shell.file(name, call.cwd)) for name in call.operands]
    if not any(word in " ".join(texts).lower() for word in _SQL_WORDS):
        return False
    from gates.guard.command_rules.sql import is_scratch_database, wipes

    return any(map(wipes, texts)) and not is_scratch_database(call, inspection)


def _check_program(name: str, call: Call, shell: Shell, inspection: Inspection) -> None:
    for rule, programs in SERVICES.items():
        for pattern in programs.get(name, ()):
            if pattern == SQL:
                found = _wipes_by_sql(call, shell, inspection)
            else:
                found = _matches(pattern, call)
            if found and not _is_harmless(call):
                inspection.report(rule, " ".join([name, *call.args]))
                return


class _ElsewhereWatcher(Watcher):
    """In a script for another machine, no other rule applies."""

    def __init__(self, inspection: Inspection) -> None:
        self.inspection = inspection

    def runs(self, call: Call, shell: Shell) -> None:
        if call.program not in TAKE_ONLY_DATA:
            check(call, shell, self.inspection)


def _check_remote_scripts(call: Call, shell: Shell, inspection: Inspection) -> None:
    """As in `ssh host 'dropdb x'` and `docker exec db sh -c 'dropdb x'`."""
    if call.program == "ssh":
        scripts = [*call.args[-1:], shell.read(call.stdin)]
    else:
        scripts = [
            text for option, text in pairwise(call.args) if option in ("-c", "-lc")
        ]
    elsewhere = shell.fork()
    elsewhere.watcher = _ElsewhereWatcher(inspection)
    elsewhere.files = {}
    for script in scripts:
        if " " in script:
            elsewhere.child(call, script, [])


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    names = [*takewhile(lambda name: name not in SHOW_TEXT, as_programs(call))]
    starts = [at for at, name in enumerate(names) if name in SERVICE_PROGRAMS]
    if call.program in ("gh", "glab"):  # Their other words are titles and the like.
        starts = [0]
    for at in starts[:_MOST_PROGRAMS]:
        inner = call.running(call.words[at : at + _MOST_WORDS])
        _check_program(names[at], inner, shell, inspection)
    if call.program in RUN_ELSEWHERE:
        _check_remote_scripts(call, shell, inspection)
