"""Writing enlarged palette PNGs quickly: every request to a model needs one.

Pillow would enlarge the whole picture and then search each repeated row for its repeat. Here a
repeated row is written as "no change from the row above", which takes half the time.
"""

import io
import struct
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SAME_AS_ABOVE = 2
_PALETTE = 3


def open_palette(png: bytes) -> tuple[NDArray[np.uint8], bytes] | None:
    """The indices and palette of a sound, opaque palette PNG; None for anything else."""
    try:
        image = Image.open(io.BytesIO(png), formats=("PNG",))
        if image.mode != "P" or image.has_transparency_data:
            return None
        indices, palette = np.asarray(image), bytes(image.getpalette() or ())
    except (OSError, ValueError, SyntaxError):
        return None
    return (indices, palette) if 3 * int(indices.max()) < len(palette) else None


def palette_png(indices: NDArray[np.uint8], palette: bytes, scale: int = 1) -> bytes:
    """The PNG of `indices` into an RGB `palette`, each pixel repeated `scale` times each way."""
    height, width = indices.shape
    bits = 4 if len(palette) <= 3 * 16 and width % 2 == 0 else 8
    if bits == 4:
        pairs = indices[:, 0::2] << 4 | indices[:, 1::2]
        lines = _widened(scale).take(pairs, axis=0).reshape(height, -1) if scale > 1 else pairs
    else:
        lines = indices.repeat(scale, axis=1)
    rows = np.zeros((height, scale, 1 + lines.shape[1]), dtype=np.uint8)
    rows[:, :, 0] = _SAME_AS_ABOVE
    rows[:, 0, 1:] = lines
    rows[1:, 0, 1:] -= lines[:-1]
    header = struct.pack(">IIBBBBB", width * scale, height * scale, bits, _PALETTE, 0, 0, 0)
    chunks = (b"IHDR" + header, b"PLTE" + palette, b"IDAT" + zlib.compress(rows.data, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@lru_cache(maxsize=4)
def _widened(scale: int) -> NDArray[np.uint8]:
    """For each byte of two pixels, the `scale` bytes that they become."""
    pairs = np.arange(256, dtype=np.uint8)
    pixels = np.stack([pairs >> 4, pairs & 15], axis=1).repeat(scale, axis=1)
    widened: NDArray[np.uint8] = pixels[:, 0::2] << 4 | pixels[:, 1::2]
    return widened
