from pathlib import Path

import numpy as np
import pytest
from lupa.lua54 import LuaError, LuaRuntime

from framebench import InputError, import_frames
from framebench.games.machine import Replay
from framebench.games.snes.machine import OwnRom
from framebench.games.snes.profile import load_profile
from framebench.importing.recording import read_recording
from tests.importing.lua_host import ROM, SCRIPT, LuaHost

FROM_MESEN = Path(__file__).parent / "recordings"
"""Saved by this script in Mesen 2.1.1, with FRAMEBENCH_EVERY=53 and FRAMEBENCH_RAM_KIB=8."""
STATES_IN_A_RECORDING = 3
LABELS = ("objects", "pellets", "open_directions", "pellet_directions", "moves", "unsettled")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Ten recordings, and what `capture` makes of each one's instant."""
    folder = tmp_path_factory.mktemp("recordings")
    host = LuaHost(out=folder, every=53, count=10, ram_kib=8)
    host.run(5000)
    assert host.exit_code == 0
    machine = OwnRom(ROM, load_profile("maze-chase"))
    frozen = host.saved[::STATES_IN_A_RECORDING]
    moments = [machine.label(Replay(state, ("noop",))) for state in frozen]
    return folder, dict(zip(sorted(p.name for p in folder.iterdir()), moments, strict=True))


def count_agreeing(folder, moments):
    """Assert that import and capture agree; return how many frames have move labels."""
    frames = import_frames(folder, "set", profile="maze-chase").dataset
    for frame, path in zip(frames, sorted(folder.iterdir()), strict=True):
        moment = moments[path.name]
        assert (frame.moves is None) == (moment is None)
        if moment:
            assert np.array_equal(frame.picture(), moment.pictures[-1])
            for name in LABELS:
                assert getattr(frame, name) == getattr(moment.labels.scene, name)
    return sum(frame.moves is not None for frame in frames)


def test_recordings_give_the_labels_of_capture(recorded):
    assert count_agreeing(*recorded) >= 2


def test_recordings_made_in_mesen_give_the_labels_of_capture(recorded):
    assert count_agreeing(FROM_MESEN, recorded[1]) >= 2


def test_the_button_records_once_and_the_game_goes_on_from_there(tmp_path):
    (tmp_path / "moment-00001.probe").write_bytes(b"an earlier recording")
    host = LuaHost(out=tmp_path, ram_kib=1)
    host.run(100, holding=["left"])
    while not host.messages:
        host.run(1, holding=["l"])
    assert host.snes.ram() == read_recording(tmp_path / "moment-00002.probe").state().wram
    host.run(200, holding=["l", "right"])
    assert host.pad == {"l", "right"}
    assert len(list(tmp_path.iterdir())) == 2
    assert (tmp_path / "moment-00001.probe").read_bytes() == b"an earlier recording"
    with pytest.raises(InputError, match="FRAMEBENCH_RAM_KIB at 2"):
        import_frames(tmp_path / "moment-00002.probe", "set", profile="maze-chase")


def test_a_missing_folder_or_permission_is_reported(tmp_path):
    host = LuaHost(out=tmp_path / "absent", every=2, count=1, ram_kib=1)
    host.run(300)
    assert host.exit_code == 1
    assert "absent" in host.messages[-1]
    with pytest.raises(LuaError, match="Allow access"):
        LuaRuntime(encoding=None).execute(b"io = nil\n" + SCRIPT)
