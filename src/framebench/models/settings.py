"""What a user can set about a model."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Thinking: TypeAlias = Literal["off", "low", "medium", "high"]


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """None leaves a setting to the back end. One that it cannot honour is refused or reported."""

    base_urls: tuple[str, ...] = ()
    revision: str | None = None
    temperature: float | None = None
    seed: int = 0
    thinking: Thinking | None = None
    device: str | None = None
    dtype: str | None = None
    image_splitting: bool = False
    trust_remote_code: bool = False
    timeout: float = 120.0
