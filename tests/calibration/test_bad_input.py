from pathlib import Path

import pytest

from tests.support.cartridge import ROM, core
from tests.support.command import framebench


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("missing.sfc",), "Cannot read the ROM"),
        (("missing.bin",), "Cannot read the ROM"),
        (("short.sfc",), "not a whole SNES ROM"),
        (("short.bin",), "neither a SNES ROM nor an Atari ROM"),
        (("ms_pacmn",), "Did you mean 'ms_pacman'"),
        (("pacman", "--state", "short.bin"), "for SNES ROMs"),
        ((ROM, "--state", "short.bin"), "was not saved by"),
        ((ROM, "--core", "nothing"), "no libretro core"),
        ((ROM, "--out", "short.sfc", "--overwrite"), "a .yaml file"),
        ((ROM, "--out", "mine.yaml"), "mine.yaml exists"),
        ((ROM, "--out", "photo.yaml"), "photo.png exists"),
        ((ROM, "--out", "mine.yaml/draft.yaml"), "mine.yaml"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(words, message):
    core("snes9x")
    files = dict.fromkeys(("short.sfc", "short.bin", "mine.yaml", "photo.png"), bytes(4096))
    for name, content in files.items():
        Path(name).write_bytes(content)
    outcome = framebench("calibrate", *words)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files
