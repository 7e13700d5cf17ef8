"""Tables, progress bars and the pager. rich is imported only on a terminal."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from gates.system.text import plain

_WIDEST_PADDING = 60


def _print_lines(rows: Sequence[Sequence[str]]) -> None:
    columns = zip(*rows, strict=True)
    widths = [min(_WIDEST_PADDING, max(map(len, column))) for column in columns]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    styles: Mapping[str, str] | None = None,
) -> None:
    """`styles` colours the cells that equal its keys.

    Off a terminal each row is one uncut line, for grep.
    """
    cells = [[plain(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        _print_lines([headers, *cells])
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(header, overflow="fold") for header in headers),
        box=None,
        pad_edge=False,
    )
    for row in cells:
        table.add_row(*(Text(cell, style=(styles or {}).get(cell, "")) for cell in row))
    Console().print(table)


@contextlib.contextmanager
def progress(
    label: str, total: int, worth_showing: bool = True
) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each step. Draws only on a terminal."""
    if not (worth_showing and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(escape(plain(label)), total=total)
        yield lambda: bar.advance(task)


def page(pager: str, text: str) -> None:
    """Shows `text` through the shell command `pager`, or prints it if that fails."""
    import signal
    import subprocess

    sys.stdout.flush()
    # Ctrl-C is the pager's while it runs, as under git. SIG_IGN would be inherited.
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        env = {"LESS": "FRX", **os.environ}
        done = subprocess.run(pager, shell=True, input=text.encode(), env=env)
    finally:
        signal.signal(signal.SIGINT, usual)
    if done.returncode > 0:
        print(text)
