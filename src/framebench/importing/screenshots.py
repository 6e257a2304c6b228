"""Screenshots and WRAM dumps saved by any SNES emulator."""

from pathlib import Path

import numpy as np

from framebench.errors import InputError
from framebench.importing.mesen_state import BUFFER_ROWS, MAX_BYTES, SIZE, TOP_ROW, WRAM_BYTES
from framebench.pictures import Picture, decode

_DUMP_UNIT = 8 << 10


def read_screenshot(path: Path) -> Picture:
    """The 256x224 picture, from a lossless file of that size or a whole multiple of it."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a screenshot.")
    data = path.read_bytes()
    if not data.startswith((b"\x89PNG", b"BM")):
        raise InputError(f"{path} is not a PNG or BMP. A stored frame must be lossless: use PNG.")
    picture = decode(data, str(path))
    height, width = picture.shape[:2]
    scale = max(width // SIZE[0], 1)
    native = picture[::scale, ::scale]
    if native.shape[:2] not in ((SIZE[1], SIZE[0]), (BUFFER_ROWS, SIZE[0])) or not np.array_equal(
        native.repeat(scale, 0).repeat(scale, 1), picture
    ):
        raise InputError(
            f"{path} is {width}x{height}, and is not the console's 256x224 pixels or an exact "
            "enlargement of them. Turn off video filters and aspect correction, and save it again."
        )
    return native[TOP_ROW : TOP_ROW + SIZE[1]] if len(native) == BUFFER_ROWS else native


def read_dump(path: Path) -> bytes:
    """WRAM from its start: all 128 KiB, or its leading part."""
    size = path.stat().st_size
    if not 0 < size <= WRAM_BYTES or size % _DUMP_UNIT:
        raise InputError(
            f"{path} has {size:,} bytes. A WRAM dump is raw binary from address 0: 128 KiB, or a "
            "leading part in steps of 8 KiB."
        )
    return path.read_bytes()
