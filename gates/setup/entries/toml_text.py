"""Writing TOML tables into a file's text, and cutting them out again."""

import json
import re
from collections.abc import Iterator

from gates.trust.hook_configs import ENTRY_START, Table


def value(item: object) -> str:
    if isinstance(item, dict):
        return f"{{ {', '.join(f'{k} = {value(v)}' for k, v in item.items())} }}"
    if isinstance(item, list):
        return f"[{', '.join(map(value, item))}]"
    if isinstance(item, str) and "\n" in item and "'''" not in item:
        return f"'''\n{item}'''"
    if isinstance(item, str) and "'" not in item and re.search(r'["\\]', item):
        return f"'{item}'"
    return json.dumps(item, ensure_ascii=False)


def table(header: str, keys: Table) -> str:
    return f"{header}\n" + "".join(f"{k} = {value(v)}\n" for k, v in keys.items())


def appended(text: str, tables: str) -> str:
    gap = "\n" if text else ""
    return f"{text}{gap}{ENTRY_START}\n{tables}"


def without_a_table(text: str, header: str) -> Iterator[str]:
    """For each table with this header, the text without it and the tables under it."""
    start = rf"(?:^\n)?(?:^{re.escape(ENTRY_START)}\n)?^[ \t]*{re.escape(header)}"
    child = re.escape(header.strip("[]") + ".")
    # Comments above the next table are that table's.
    next_table = re.compile(
        rf"(?m)^(?:[ \t]*(?:#.*)?\n)*(?:[ \t]*\[\[?+(?!{child})|\Z)"
    )
    for found in re.finditer(start, text, re.MULTILINE):
        end = next_table.search(text, found.end())
        yield text[: found.start()] + (text[end.start() :] if end else "")
