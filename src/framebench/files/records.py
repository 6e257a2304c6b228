"""Reading the versioned JSON files that framebench itself writes."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from framebench.errors import InputError

MAX_BYTES = 16 << 20

R = TypeVar("R", bound=BaseModel)


def read_record(path: Path, model: type[R], newest_version: int) -> R:
    """The JSON object at `path` as a `model`, if its `format_version` is one that we know."""
    if path.exists() and not path.is_file():
        raise _damaged(path, "it is not a plain file")
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise _damaged(path, f"it is over the limit of {MAX_BYTES >> 20} MiB")
    try:
        record = json.loads(data)
        # Python also reads NaN and half of a surrogate pair, which nothing can write back.
        json.dumps(record, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise _damaged(path, "it is not valid JSON") from None
    version = record.get("format_version") if isinstance(record, dict) else None
    if type(version) is not int or version < 1:
        raise _damaged(path, "it has no format_version")
    if version > newest_version:
        raise InputError(
            f"{path} has format version {version}, and this framebench reads up to "
            f"{newest_version}. Upgrade framebench."
        )
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        place = ".".join(str(step)[:60] for step in first["loc"][:6])
        raise _damaged(path, f"{place}: {first['msg']}") from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Restore it from a copy, or make it again.")
