"""Encoding a picture once for a model whose prompts cannot share a tree."""

from collections.abc import Callable
from typing import Any


class LastEncoding:
    """Calls `encode` only when the pixels differ from those of the call before."""

    def __init__(self, encode: Callable[..., Any]) -> None:
        self._encode = encode
        self._pixels: Any = None
        self._features: Any = None
        self.encoded = 0

    def __call__(self, pixel_values: Any, *arguments: Any, **keywords: Any) -> Any:
        last = self._pixels
        if last is None or last.shape != pixel_values.shape or not (last == pixel_values).all():
            self._features = self._encode(pixel_values, *arguments, **keywords)
            self._pixels = pixel_values
            self.encoded += 1
        return self._features

    def __getattr__(self, name: str) -> Any:
        return getattr(self._encode, name)
