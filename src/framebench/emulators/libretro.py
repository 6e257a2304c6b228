"""A Super Nintendo: any libretro core, driven through ctypes."""

import contextlib
import ctypes as c
import functools
import hashlib
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from framebench.emulators.libretro_files import find_core, state_layout
from framebench.errors import FramebenchError, InputError, unknown_name
from framebench.pictures import Picture

BUTTONS = ("b", "y", "select", "start", "up", "down", "left", "right", "a", "x", "l", "r")
"""In libretro's order."""
WRAM_BYTES = 128 << 10
WIDTH, HEIGHT = 256, 224

# From libretro.h.
_JOYPAD = 1
_SYSTEM_RAM = 2
_GET_CAN_DUPE = 3
_GET_FOLDERS = (9, 31)
_SET_PIXEL_FORMAT = 10
_GET_AUDIO_VIDEO_ENABLE = 47 | 0x10000
_VIDEO_ONLY = 1
# The bytes in a pixel, and where the top five bits of its red, green and blue start.
_PIXEL_FORMATS = {
    0: (2, (10, 5, 0)),
    1: (4, (19, 11, 3)),
    2: (2, (11, 6, 0)),
}


class _SystemInfo(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("version", c.c_char_p),
        ("extensions", c.c_char_p),
        ("needs_path", c.c_bool),
        ("blocks_extraction", c.c_bool),
    )


class _GameInfo(c.Structure):
    _fields_ = (
        ("path", c.c_char_p),
        ("data", c.c_char_p),
        ("size", c.c_size_t),
        ("meta", c.c_char_p),
    )


@functools.cache
def held(action: str) -> frozenset[int]:
    """The buttons of an action, by libretro's numbers."""
    names = [] if action == "noop" else action.split("-")
    for name in names:
        if name not in BUTTONS:
            raise unknown_name("SNES button", name, (*BUTTONS, "noop"))
    return frozenset(BUTTONS.index(name) for name in names)


class _Front:
    """The core's view of us: callbacks, and what they read and write."""

    def __init__(self, folder: str) -> None:
        self.buttons: frozenset[int] = frozenset()
        self.pixel_format = 0
        self.keep_frame = False
        self.frame: tuple[bytes, int, int, int] | None = None
        self._folder = c.create_string_buffer(os.fsencode(folder))
        number, size, pointer = c.c_uint, c.c_size_t, c.c_void_p
        self.callbacks = {
            "environment": c.CFUNCTYPE(c.c_bool, number, pointer)(self._environment),
            "video_refresh": c.CFUNCTYPE(None, pointer, number, number, size)(self._video),
            "audio_sample": c.CFUNCTYPE(None, c.c_int16, c.c_int16)(lambda left, right: None),
            "audio_sample_batch": c.CFUNCTYPE(size, pointer, size)(lambda data, count: count),
            "input_poll": c.CFUNCTYPE(None)(lambda: None),
            "input_state": c.CFUNCTYPE(c.c_int16, number, number, number, number)(self._input),
        }

    def _environment(self, command: int, data: int | None) -> bool:
        if data is None:
            return False
        if command == _SET_PIXEL_FORMAT and c.c_int.from_address(data).value in _PIXEL_FORMATS:
            self.pixel_format = c.c_int.from_address(data).value
        elif command == _GET_CAN_DUPE:
            c.c_bool.from_address(data).value = False
        elif command in _GET_FOLDERS:
            c.c_void_p.from_address(data).value = c.addressof(self._folder)
        elif command == _GET_AUDIO_VIDEO_ENABLE:
            c.c_int.from_address(data).value = _VIDEO_ONLY
        else:
            return False
        return True

    def _video(self, data: int | None, width: int, height: int, pitch: int) -> None:
        if data and self.keep_frame:
            row = width * _PIXEL_FORMATS[self.pixel_format][0]
            self.frame = (c.string_at(data, pitch * (height - 1) + row), width, height, pitch)

    def _input(self, port: int, device: int, index: int, button: int) -> int:
        return button in self.buttons and port == 0 and device == _JOYPAD


class Snes:
    """An `Emulator`. Its inputs are `BUTTONS`, and its pictures are 256x224 on every core.

    `ram_bytes` is how much of WRAM, from its start, `ram` returns.
    """

    def __init__(self, rom: bytes, core: str | None = None, ram_bytes: int = WRAM_BYTES) -> None:
        path = find_core(core)
        folder = tempfile.TemporaryDirectory(prefix="framebench-", ignore_cleanup_errors=True)
        self._front = _Front(folder.name)
        self._rom = rom  # A core may go on reading from this buffer.
        self._ram_bytes = ram_bytes
        self.rom_hash = hashlib.sha256(rom).hexdigest()
        with folder, _silenced():
            self._core = _open_core(path, Path(folder.name))
            self.version = self._load(path, Path(folder.name))
        weakref.finalize(self, _unload, self._core, self._front).atexit = False
        self._wram = self._core.retro_get_memory_data(_SYSTEM_RAM)
        if not self._wram or self._core.retro_get_memory_size(_SYSTEM_RAM) != WRAM_BYTES:
            raise InputError(f"{self.version} does not expose WRAM. Use snes9x or bsnes-mercury.")
        self._buffer = c.create_string_buffer(self._core.retro_serialize_size())
        self._layout = state_layout(self.save())

    def _load(self, path: Path, folder: Path) -> str:
        info = _SystemInfo()
        self._core.retro_get_system_info(c.byref(info))
        if not {b"sfc", b"smc"} & set((info.extensions or b"").split(b"|")):
            raise InputError(f"{path} is a core for another console. Give --core a SNES core.")
        for name, callback in self._front.callbacks.items():
            getattr(self._core, f"retro_set_{name}")(callback)
        self._core.retro_init()
        game = _GameInfo(None, self._rom, len(self._rom), None)
        if info.needs_path:
            (folder / "game.sfc").write_bytes(self._rom)
            game.path = os.fsencode(folder / "game.sfc")
        version = b" ".join((info.name or b"", info.version or b"")).decode(errors="replace")
        if not self._core.retro_load_game(c.byref(game)):
            raise InputError(
                f"{version} cannot load this ROM. Check the file, or try another --core."
            )
        # Some cores only set their video up when they are asked about it.
        self._core.retro_get_system_av_info(c.create_string_buffer(64))
        self._core.retro_set_controller_port_device(0, _JOYPAD)
        return version

    def step(self, action: str, frames: int = 1) -> None:
        self._front.buttons = held(action)
        for left in reversed(range(frames)):
            self._front.keep_frame = not left
            self._core.retro_run()

    def ram(self) -> bytes:
        return c.string_at(self._wram, self._ram_bytes)

    def write(self, address: int, value: int) -> None:
        self.write_bytes(address, bytes([value]))

    def write_bytes(self, address: int, values: bytes) -> None:
        """Set consecutive bytes of WRAM."""
        if not 0 <= address <= WRAM_BYTES - len(values):
            raise ValueError(f"{len(values)} bytes at {address:#x} do not lie in WRAM")
        c.memmove(self._wram + address, values, len(values))

    def screen(self) -> Picture:
        if self._front.frame is None:
            raise FramebenchError("There is no picture until the emulator has stepped.")
        data, width, height, pitch = self._front.frame
        size, shifts = _PIXEL_FORMATS[self._front.pixel_format]
        pixels = np.ndarray((height, width), f"u{size}", data, strides=(pitch, size))
        pixels = pixels[:: max(height // HEIGHT, 1), :: max(width // WIDTH, 1)][:HEIGHT, :WIDTH]
        # Cores widen the console's five bits differently. This is how Mesen does it.
        picture = np.empty((*pixels.shape, 3), np.uint8)
        for channel, shift in enumerate(shifts):
            level = (pixels >> shift).astype(np.uint8) & 31
            picture[..., channel] = level << 3 | level >> 2
        return picture

    def save(self) -> bytes:
        """bsnes first runs a few instructions on, to a point at which it can save."""
        if not self._core.retro_serialize(self._buffer, c.c_size_t(len(self._buffer))):
            raise FramebenchError(f"{self.version} could not save its state. Try another --core.")
        return self._buffer.raw

    def restore(self, state: bytes) -> None:
        if (
            len(state) != len(self._buffer)
            or state_layout(state) != self._layout
            or not self._core.retro_unserialize(state, c.c_size_t(len(state)))
        ):
            raise InputError(
                f"The state ({len(state):,} bytes) is damaged, or was not saved by {self.version} "
                f"with this ROM ({len(self._buffer):,} bytes). Give --core the core that saved it."
            )
        self._front.frame = None


def _open_core(path: Path, folder: Path) -> c.CDLL:
    """A private copy of the library: a core keeps its console in global variables."""
    try:
        core = c.CDLL(str(shutil.copyfile(path, folder / f"core{path.suffix}")))
        if core.retro_api_version() != 1:
            raise OSError("its libretro version is unknown")
        core.retro_get_memory_data.restype = c.c_void_p
        core.retro_get_memory_size.restype = core.retro_serialize_size.restype = c.c_size_t
        for function in (core.retro_load_game, core.retro_serialize, core.retro_unserialize):
            function.restype = c.c_bool
    except (OSError, AttributeError) as error:
        cause = str(error).rpartition(f"core{path.suffix}: ")[2]
        raise InputError(
            f"{path} is not a libretro core for this machine ({cause}). Check --core."
        ) from None
    return core


def _unload(core: c.CDLL, front: _Front) -> None:
    """Free the core's memory. `front` is held until now because the core may still call it."""
    core.retro_unload_game()
    core.retro_deinit()


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Discard what a core prints while it loads: stdout is for results."""
    sys.stdout.flush()
    sys.stderr.flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    try:
        with Path(os.devnull).open("wb") as nowhere:
            for stream in kept:
                os.dup2(nowhere.fileno(), stream)
        yield
    finally:
        if os.name == "posix":
            c.CDLL(None).fflush(None)
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)
