"""Tells statements that wipe a database or a table from those that mention it."""

import re

from gates.guard.inspection import Inspection
from gates.guard.places import TEMP, real
from gates.shell.calls import Call, absolute

_NOT_CODE = r"'[^']*+'?|--[ \t][^\n]*+|/\*[\s\S]*?(?:\*/|\Z)"
_WIPING_STATEMENT = r"""(?ix) \s*+ (?:
    drop \s++ (?:database|schema|table|keyspace|owned) \b
    | truncate \s++ [^\s(]
    | delete \s++ from \s++ \S++ \s*+ (?:where \s++ (?:true|1\s*+=\s*+1) \s*+)? $
)"""
_WIPING_MONGO_CALL = (
    r"\.(?:dropDatabase\(|drop\(\)|(?:deleteMany|remove)\(\s*+(?:\{\s*+\})?\))"
)
_FILE_DATABASES = ("sqlite3", "duckdb")


def wipes(text: str) -> bool:
    """`text` is one argument of a database's client, or its input."""
    if re.search(_WIPING_MONGO_CALL, text):
        return True
    text = re.sub(r"^(?:--[\w-]++=|-[ceQq])", "", text)  # An option joined to it.
    statements = re.sub(_NOT_CODE, " ", text).split(";")
    return any(re.match(_WIPING_STATEMENT, statement) for statement in statements)


def is_scratch_database(call: Call, inspection: Inspection) -> bool:
    """One in memory, in a temp folder, or made by this command line."""
    if call.program not in _FILE_DATABASES:
        return False
    files = [word for word in call.operands if not wipes(word)]
    if not files or files[0] == ":memory:":
        return True
    path = absolute(files[0], call.cwd)
    is_new = path in inspection.earlier.new_files
    return is_new or inspection.places.zone(real(path)) == TEMP
