"""The errors that a user is meant to read. Their messages are plain text: cause, then fix."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class FramebenchError(Exception):
    """The work failed or is incomplete (exit status 1)."""


class InputError(FramebenchError):
    """A flag, name or file is wrong, and nothing was done with it (exit status 2)."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the closest match if there is one."""
    choices = sorted(known)
    close = difflib.get_close_matches(name, choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name[:80]!r}.{hint} Choose from: {', '.join(choices)}.")


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra brings, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the {extra!r} extra ({error}). "
            f'In the framebench checkout, run: pip install ".[{extra}]"'
        ) from error
