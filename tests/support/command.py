import contextlib
import io
from typing import NamedTuple

from framebench.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def framebench(*words):
    """Run the command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, out.getvalue(), err.getvalue())
