"""The sample Mesen state, and a way to write it again with one thing changed."""

import struct
import zlib
from pathlib import Path

SAMPLES = Path(__file__).parent / "mesen"
SAMPLE = (SAMPLES / "toy.mss").read_bytes()


def u32(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _parts():
    (length,) = struct.unpack_from("<I", SAMPLE, 31)
    pixels = zlib.decompress(SAMPLE[35 : 35 + length])
    rest = SAMPLE[35 + length + 4 + len("toy.sfc") :]
    return pixels, zlib.decompress(rest[9:]) if rest[0] else rest[1:]


PIXELS, RECORDS = _parts()


def with_record(key, value, records=RECORDS):
    start = records.index(key + b"\0") + len(key) + 1
    (length,) = struct.unpack_from("<I", records, start)
    return records[:start] + u32(len(value)) + value + records[start + 4 + length :]


def state(layout=4, console=0, size=(256, 239), pixels=PIXELS, records=RECORDS, compress=False):
    packed = zlib.compress(pixels, 1)
    head = b"MSS" + u32(0x020101, layout) + bytes(40 * (layout == 3)) + u32(console)
    video = u32(len(pixels), *size, 100, len(packed)) + packed
    data = b"\0" + records
    if compress:
        packed = zlib.compress(records, 1)
        data = b"\1" + u32(len(records), len(packed)) + packed
    return head + video + u32(7) + b"toy.sfc" + data
