import numpy as np
import pytest

from framebench.emulators.ale import RAM_SIZE, Atari
from framebench.errors import InputError
from framebench.games.playouts import each_action, undone


@pytest.fixture(scope="module")
def atari():
    emulator = Atari("ms_pacman")
    emulator.step("noop", 280)
    return emulator


def test_a_state_replays_exactly_in_another_emulator(atari):
    other = Atari("ms_pacman")
    with undone(atari) as state:
        other.restore(state)
        for emulator in (atari, other):
            emulator.step("right", 30)
            emulator.step("up-left-fire", 30)
        assert len(atari.ram()) == RAM_SIZE
        assert atari.ram() == other.ram()
        assert np.array_equal(atari.screen(), other.screen())


def test_each_action_starts_from_the_same_state_and_leaves_it_as_it_was(atari):
    before = atari.ram()
    moved = {
        action: atari.ram()[10] - before[10] for action in each_action(atari, ["left", "right"], 6)
    }
    assert moved["left"] < 0 < moved["right"]
    assert atari.ram() == before


def test_an_unknown_action_names_the_known_ones(atari):
    with pytest.raises(InputError, match=r"no action 'jump'.*up-right-fire"):
        atari.step("jump")


@pytest.mark.parametrize("junk", [b"", b"not a state", bytes(200), bytes(7725)], ids=len)
def test_junk_is_not_restored(atari, junk):
    with pytest.raises(InputError, match="not a state of this game"):
        atari.restore(junk)


def test_no_length_in_a_state_is_taken_on_trust(atari):
    state = atari.save()
    texts = [state.index(name) for name in (b"System", b"M6502Low", b"M6532", b"TIASound")]
    for text in (28, 32, 82, *texts):
        with pytest.raises(InputError, match="not a state of this game"):
            atari.restore(state[: text - 1] + b"\x70" + state[text:])


def test_another_games_state_is_not_restored(atari):
    with pytest.raises(InputError, match="not a state of this game"):
        atari.restore(Atari("pong").save())
