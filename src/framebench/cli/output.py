"""Messages and progress, on stderr."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LINES = 15


def printable(text: str) -> str:
    """`text` with the characters that steer a terminal written out as escapes."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A `progress(done, total)` callback: a bar on a terminal, an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _progress_lines(label)
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn(printable(label), markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("ETA"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _progress_lines(label: str) -> Callable[[int, int], None]:
    last = monotonic()
    first: tuple[float, int] | None = None

    def report(done: int, total: int) -> None:
        nonlocal first, last
        now = monotonic()
        first = first or (now, done)
        if now - last >= _SECONDS_BETWEEN_LINES and done > first[1]:
            last = now
            left = (total - done) * (now - first[0]) / (done - first[1])
            say(f"{label}: {done}/{total}, about {left:.0f} s left")

    return report
