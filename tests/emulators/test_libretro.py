import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framebench.emulators.libretro import Snes
from framebench.emulators.libretro_files import (
    MAX_STATE_BYTES,
    find_core,
    read_rom,
    read_state,
    state_layout,
)
from framebench.errors import FramebenchError, InputError
from tests.support.cartridge import ROM, core


@pytest.fixture(scope="module", params=["snes9x", "bsnes"])
def snes(request):
    emulator = Snes(read_rom(ROM), core(request.param))
    emulator.step("noop", 90)
    return emulator


def written(name, data):
    Path(name).write_bytes(data)
    return Path(name)


def test_a_state_replays_exactly_in_a_second_instance(snes):
    other = Snes(read_rom(ROM), core("bsnes" if "bsnes" in snes.version else "snes9x"))
    state, before = snes.save(), snes.ram()
    other.restore(state)
    other.step("right", 12)
    assert snes.ram() == before != other.ram()
    snes.step("right", 12)
    assert snes.ram() == other.ram()
    assert np.array_equal(snes.screen(), other.screen())
    assert snes.screen().shape == (224, 256, 3)


def test_a_restore_leaves_no_stale_picture(snes):
    snes.restore(snes.save())
    with pytest.raises(FramebenchError, match="no picture"):
        snes.screen()


def test_writes_stay_inside_wram(snes):
    snes.write(0x1FFFF, 7)
    assert snes.ram()[-1] == 7
    for address in (-1, 0x1FFFF):
        with pytest.raises(ValueError, match="WRAM"):
            snes.write_bytes(address, b"ab")


@pytest.mark.parametrize(
    "damage", [lambda s: b"", lambda s: s[:-1], lambda s: s + b"\0", lambda s: bytes(len(s))]
)
def test_a_wrong_state_is_refused_and_changes_nothing(snes, damage):
    state, before = snes.save(), snes.ram()
    with pytest.raises(InputError, match="damaged, or was not saved by"):
        snes.restore(damage(state))
    assert snes.ram() == before


def test_a_state_whose_block_claims_another_size_is_refused():
    snes = Snes(read_rom(ROM), core("snes9x"))
    with pytest.raises(InputError, match="damaged"):
        snes.restore(snes.save().replace(b"RAM:131072:", b"RAM:999999:"))


def test_an_unknown_button_is_named(snes):
    with pytest.raises(InputError, match="SNES button 'fire'"):
        snes.step("up-fire")


def test_loading_prints_nothing_and_leaves_stable_retro_unimported():
    core("snes9x")
    code = (
        "import sys, pathlib; from framebench.emulators.libretro import Snes;"
        f"rom = pathlib.Path({str(ROM)!r}).read_bytes();"
        f"[Snes(rom, name).step('noop', 3) for name in (None, {core('bsnes')!r})];"
        "print('stable_retro' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("False\n", "")


def test_a_missing_core_says_how_to_get_one(monkeypatch):
    with pytest.raises(InputError, match="no libretro core 'nope'"):
        find_core("nope")
    monkeypatch.setattr("framebench.emulators.libretro_files._core_folders", list)
    with pytest.raises(InputError, match=r"\[snes\].*forbids commercial use"):
        find_core(None)


def test_a_file_that_is_no_core_is_refused():
    other_library = Path(np._core._multiarray_umath.__file__)
    for path in (written("text.so", b"not a library"), other_library):
        with pytest.raises(InputError, match="not a libretro core for this machine"):
            Snes(read_rom(ROM), str(path))


def test_a_core_for_another_console_is_refused():
    snes9x = Path(core("snes9x"))
    other = next(snes9x.parent.glob(f"gambatte_libretro{snes9x.suffix}"))
    with pytest.raises(InputError, match="another console"):
        Snes(read_rom(ROM), str(other))


@pytest.mark.parametrize("name", ["game.sfc", "GAME.SMC"])
@pytest.mark.parametrize("header", [b"", bytes(512)])
def test_a_copier_header_is_dropped(name, header):
    assert read_rom(written(name, header + ROM.read_bytes())) == ROM.read_bytes()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "not a whole SNES ROM"),
        (bytes(0x8000), "not a whole SNES ROM"),
        (b"\xff" * 0x10000, "not a whole SNES ROM"),
        (ROM.read_bytes()[:-1], "not a whole SNES ROM"),
        (b"PK\x03\x04" + bytes(99), "archive"),
        (bytes(17 << 20), "over 16 MiB"),
    ],
    ids=range(6),
)
def test_a_bad_rom_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        read_rom(written("game.sfc", data))


def test_a_missing_rom_is_named():
    with pytest.raises(InputError, match=r"Cannot read the ROM nowhere\.sfc"):
        read_rom(Path("nowhere.sfc"))


@pytest.mark.parametrize(
    "wrap", [bytes, gzip.compress, lambda s: b"RASTATE\x01MEM \x05\0\0\0" + s + b"\0\0\0END "]
)
def test_a_state_is_unwrapped(wrap):
    assert read_state(written("game.state", wrap(b"state"))) == b"state"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"MSS\x01", "framebench import"),
        (b"#RZIPv\x01#", "compression off"),
        (gzip.compress(b"state")[:-9], "damaged"),
        (gzip.compress(bytes(MAX_STATE_BYTES + 1), 1), "too large once unpacked"),
    ],
    ids=range(4),
)
def test_a_state_that_cannot_be_used_says_why(data, words):
    with pytest.raises(InputError, match=words):
        read_state(written("game.state", data))


@given(st.binary(max_size=60))
def test_any_bytes_have_a_layout(tail):
    assert state_layout(b"#!s9xsnp:0009\nNAM:000002:ab" + tail)[1] == b"NAM:000002:"
