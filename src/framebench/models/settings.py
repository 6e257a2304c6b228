"""What a user can set about a model."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from framebench.errors import InputError, unknown_name

Thinking: TypeAlias = Literal["off", "low", "medium", "high"]

THINKING_ROOM: dict[Thinking, int] = {"off": 0, "low": 2048, "medium": 8192, "high": 16384}
"""Tokens added to a request's limit, so that thinking cannot crowd out the answer."""


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """None leaves a setting to the back end. One that it cannot honour is refused or reported."""

    base_urls: tuple[str, ...] = ()
    api_key_env: str | None = None
    """The environment variable that holds the server's key, if not the SDK's usual one."""
    revision: str | None = None
    temperature: float | None = None
    seed: int = 0
    thinking: Thinking | None = None
    device: str | None = None
    dtype: str | None = None
    image_splitting: bool = False
    trust_remote_code: bool = False
    memory_check: bool = True
    timeout: float = 120.0
    dry_run: bool = False
    """Nothing will be asked, so a missing key or too little memory is a note, not an error."""

    def __post_init__(self) -> None:
        urls: str | tuple[str, ...] = self.base_urls
        object.__setattr__(self, "base_urls", (urls,) if isinstance(urls, str) else tuple(urls))
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise InputError(f"--temperature must be from 0 to 2, not {self.temperature}.")
        if not 0 < self.timeout < math.inf:
            raise InputError(f"--timeout must be a number of seconds above 0, not {self.timeout}.")
        if self.thinking is not None and self.thinking not in get_args(Thinking):
            raise unknown_name("thinking level", self.thinking, get_args(Thinking))

    def unused(self, model: str, *honoured: str) -> tuple[str, ...]:
        """A note for each setting that was changed from its default and is not `honoured`."""
        return tuple(
            f"{_flag(name)} has no effect on {model}."
            for name, default in vars(ModelSettings()).items()
            if name not in (*honoured, "dry_run") and getattr(self, name) != default
        )


def _flag(name: str) -> str:
    odd = {"base_urls": "base-url", "memory_check": "no-memory-check"}
    return "--" + odd.get(name, name.replace("_", "-"))
