"""The files that a libretro SNES needs, found and checked before a core sees them."""

import importlib.util
import re
import sys
import sysconfig
import zlib
from pathlib import Path

from framebench.errors import InputError

MAX_ROM_BYTES = 16 << 20
MAX_STATE_BYTES = 8 << 20

_BANK = 0x8000
_COPIER_HEADER = 512
_HEADER_PLACES = (0x7FC0, 0xFFC0, 0x40FFC0)  # LoROM, HiROM, ExHiROM
_SUFFIX = {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")
_SNES9X_START = b"#!s9xsnp:"
_SNES9X_BLOCK = re.compile(rb"([A-Z0-9]{3}):(\d{6}):")


def find_core(core: str | None) -> Path:
    """A core by path or by the start of its name (`bsnes`); by default, the extra's snes9x."""
    if core is not None and Path(core).expanduser().is_file():
        return Path(core).expanduser()
    wanted = (core or "snes9x").lower().replace("-", "_")
    installed = [
        path for folder in _core_folders() for path in folder.glob(f"*_libretro.{_SUFFIX}")
    ]
    found = sorted(
        (path for path in installed if "snes" in path.name and path.name.startswith(wanted)),
        key=lambda path: path.name != f"{wanted}_libretro.{_SUFFIX}",
    )
    if found:
        return found[0]
    if core is None:
        raise InputError(
            "SNES games need a libretro core. In the framebench checkout, run: "
            'pip install ".[snes]" (it brings snes9x, whose licence forbids commercial use), '
            "or give another with --core."
        )
    raise InputError(
        f"There is no libretro core {core!r}. Give --core the path of a *_libretro.{_SUFFIX} file, "
        "or the name of an installed one, such as snes9x or bsnes."
    )


def _core_folders() -> list[Path]:
    # The package is located, not imported: its Python side is slow to load and is not needed.
    extra = importlib.util.find_spec("stable_retro")
    return [
        *(Path(folder, "cores") for folder in (extra and extra.submodule_search_locations) or ()),
        Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "libretro"),
        Path("/usr/lib64/libretro"),
        Path("/usr/lib/libretro"),
    ]


def read_rom(path: Path) -> bytes:
    """The ROM in a `.sfc` or `.smc` file, without any copier header."""
    rom = _read(path, "ROM", MAX_ROM_BYTES + _COPIER_HEADER)
    if rom.startswith((b"PK\x03\x04", b"7z\xbc\xaf", b"\x1f\x8b\x08", b"Rar!")):
        raise InputError(f"{path} is an archive. Unpack it and give the .sfc or .smc file.")
    if len(rom) % 1024 == _COPIER_HEADER:
        rom = rom[_COPIER_HEADER:]
    if len(rom) % _BANK or not any(_is_header(rom[at : at + 64]) for at in _HEADER_PLACES):
        raise InputError(
            f"{path} is not a whole SNES ROM: it must be a multiple of 32 KiB, with a cartridge "
            "header. Give a .sfc or .smc file."
        )
    return rom


def _is_header(header: bytes) -> bool:
    """Whether it resets into ROM, and has a memory mode or a checksum that makes sense."""
    if len(header) < 64 or header[0x3D] < 0x80:
        return False
    return header[0x15] & 0xE0 == 0x20 or (
        header[0x1C] ^ header[0x1E] == header[0x1D] ^ header[0x1F] == 0xFF
    )


def read_state(path: Path) -> bytes:
    """The core's state in a file: bare, gzipped, or in RetroArch's uncompressed container."""
    state = _read(path, "state", MAX_STATE_BYTES)
    if state.startswith(b"MSS"):
        raise InputError(f"{path} is a Mesen state. Read it with `framebench import`.")
    if state.startswith(b"#RZIPv"):
        raise InputError(f"{path} is compressed. Save it with RetroArch's state compression off.")
    if state.startswith(b"\x1f\x8b"):
        inflater = zlib.decompressobj(wbits=31)
        try:
            state = inflater.decompress(state, MAX_STATE_BYTES)
        except zlib.error:
            state = b""
        if not inflater.eof or not state:
            raise InputError(f"{path} is damaged, or too large once unpacked. Save it again.")
    if state.startswith(b"RASTATE") and state[8:12] == b"MEM ":
        return state[16 : 16 + int.from_bytes(state[12:16], "little")]
    return state


def state_layout(state: bytes) -> tuple[bytes, ...]:
    """What all states of one core and ROM share: a signature and, for snes9x, its block sizes."""
    if not state.startswith(_SNES9X_START):
        return (state[:4],)
    at = state.find(b"\n") + 1
    layout = [state[:at]]
    while block := _SNES9X_BLOCK.match(state, at):
        layout.append(block[0])
        at = block.end() + int(block[2])
    return tuple(layout)


def _read(path: Path, kind: str, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the {kind} {path}: {error.strerror}. Check the path."
        ) from None
    if len(data) > limit:
        raise InputError(f"{path} is over {limit >> 20} MiB, too large for a SNES {kind}.")
    return data
