"""Whether a model fits, known before it is downloaded."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import psutil

from framebench.errors import InputError
from framebench.models.aliases import OPEN_MODELS

DTYPE_BYTES = {"float32": 4, "bfloat16": 2, "float16": 2}
GPU_SHARE_OF_A_MAC = 0.75

_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Size(NamedTuple):
    floats: int
    """Parameters whose width follows the dtype."""
    packed: int = 0
    """Bytes of quantised ones."""

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> "Size":
        """From the number of parameters of each safetensors type."""
        floats = packed = 0
        for kind, count in counts.items():
            if kind in ("F32", "F16", "BF16"):
                floats += count
            else:
                bits = re.search(r"\d+", kind)
                packed += count * (int(bits[0]) if bits else 8) // 8
        return cls(floats, packed)

    def bytes(self, dtype: str) -> int:
        return self.floats * DTYPE_BYTES[dtype] + self.packed

    def needs(self, dtype: str) -> float:
        """Bytes for the weights, the runtime and a group of requests: a rule of thumb."""
        return 1.1 * self.bytes(dtype) + 1e9


def known_size(repo: str) -> Size | None:
    """The size of an alias's weights, without asking the Hub."""
    for weights in (weights for pair in OPEN_MODELS.values() for weights in pair):
        if weights.repo == repo:
            stored = int(weights.gigabytes * 1e9)
            return Size(0, stored) if repo.endswith("4bit") else Size(stored // 2)
    return None


def main_memory() -> float:
    """Bytes of memory on this machine, or in this container if it has less."""
    limits = [psutil.virtual_memory().total]
    for name in _LIMIT_FILES:
        try:
            limits.append(int(Path(name).read_text()))
        except (OSError, ValueError):
            continue
    return min(limits)


def cpu_dtype(size: Size, memory: float) -> str:
    """float32, in which most CPUs are several times faster, unless it would be a squeeze."""
    return "float32" if size.needs("float32") <= 0.8 * memory else "bfloat16"


def check_fit(name: str, size: Size, dtype: str, memory: float, device: str) -> None:
    if size.needs(dtype) <= memory:
        return
    ways = ["run it on a server and use --model openai:NAME --base-url URL"]
    if size.needs("bfloat16") <= memory:
        ways.insert(0, "give --dtype bfloat16")
    elif smaller := _largest_that_fits(memory, quantised=size.floats < size.packed):
        ways.append(f"pick a smaller model, such as {smaller}")
    raise InputError(
        f"{name} does not fit: it needs about {size.needs(dtype) / 1e9:.1f} GB of memory, and the "
        f"{device} has {memory / 1e9:.1f} GB. Instead, {', or '.join(ways)}. "
        "--no-memory-check tries anyway."
    )


def _largest_that_fits(memory: float, quantised: bool) -> str | None:
    needs = {
        alias: size.needs("bfloat16")
        for alias, pair in OPEN_MODELS.items()
        if (size := known_size((pair.mlx if quantised else pair.hf).repo))
    }
    fitting = [alias for alias in needs if needs[alias] <= 0.8 * memory]
    return max(fitting, key=needs.__getitem__, default=None)
