"""The layout of what init and uninstall print."""

from collections.abc import Iterable, Iterator

from gates.repo.edits import Edits
from gates.system.text import plain, plain_lines


def row(label: str, text: str) -> str:
    return f"  {label:11}{plain(text)}"


def staged_rows(edits: Edits) -> Iterator[str]:
    for path, staged in sorted(edits.staged.items()):
        yield row("removed" if staged.data is None else "staged", path)


def print_sections(*sections: Iterable[str]) -> None:
    texts = ("\n".join(section) for section in sections)
    print(plain_lines("\n\n".join(filter(None, texts))))
