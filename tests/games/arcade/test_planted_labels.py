"""`verify` names a wrong label, and most are caught by pixels or counters, not just relabelling."""

from dataclasses import replace
from functools import cache

import pytest

from framebench.capture import verifying
from framebench.capture.moments import to_moment
from framebench.dataset.writer import write_dataset
from framebench.games.game import GAMES
from framebench.games.machine import Setup
from tests.support.datasets import small_set

SIX = ["alien", "breakout", "frogger", "pong", "seaquest", "space-invaders"]


@cache
def machine_of(game):
    return GAMES.get(game).boot(Setup())


def close_call(game):
    frames = small_set(game, frames=6 if game == "alien" else 4)
    return next(frame for frame in frames if frame.threat == "near")


def other(frame):
    return next(thing for thing in frame.objects[1:] if thing.visible)


def swapped(frame, old, *new):
    kept = [thing for thing in frame.objects if thing is not old]
    return replace(frame, objects=tuple(sorted([*kept, *new], key=lambda t: t.kind != "player")))


def shifted(frame, thing):
    return swapped(frame, thing, thing._replace(x=thing.x + 3))


def with_move(frame, safe, change):
    move = next(move for move in frame.moves if move.legal and move.survives == safe)
    return replace(frame, moves=tuple(change(m) if m is move else m for m in frame.moves))


def flipped(move):
    return move._replace(survives=not move.survives)


PLANTS = {
    "player three pixels off": ("player", lambda f: shifted(f, f.player)),
    "object three pixels off": ("objects", lambda f: shifted(f, other(f))),
    "object left out": ("objects", lambda f: swapped(f, other(f))),
    "object twice": ("objects", lambda f: swapped(f, None, other(f))),
    "object hidden": ("objects", lambda f: swapped(f, other(f), other(f)._replace(visible=False))),
    "wrong kind": ("objects", lambda f: swapped(f, other(f), other(f)._replace(kind="ghost"))),
    "fatal move called safe": ("survives", lambda f: with_move(f, False, flipped)),
    "safe move called fatal": ("survives", lambda f: with_move(f, True, flipped)),
    "wrong reward": ("reward", lambda f: with_move(f, True, lambda m: m._replace(reward=77))),
}


@pytest.mark.parametrize("game", SIX)
def test_the_games_own_check_names_each_wrong_label(game):
    frame, machine = close_call(game), machine_of(game)

    def kinds(frame):
        moment = to_moment(frame)
        machine.draw(moment.replay)
        return {found.kind for found in machine.check(moment)}

    assert kinds(frame) == set()
    assert [name for name, (kind, plant) in PLANTS.items() if kind not in kinds(plant(frame))] == []


@pytest.mark.parametrize("game", SIX)
def test_verify_names_the_frame_and_the_label(game, tmp_path, monkeypatch):
    monkeypatch.setattr(verifying, "boot", lambda game, setup: machine_of(game.name))
    frame = close_call(game)
    doubt = () if frame.unsettled else ("motion",)
    planted = {
        "survives": PLANTS["fatal move called safe"][1](frame),
        "unsettled": replace(frame, unsettled=doubt),
        "history": replace(frame, history=frame.history[::-1]),
    }
    sources = small_set(game, frames=4).manifest.games
    for kind, wrong in planted.items():
        result = verifying.verify(write_dataset(tmp_path / kind, [wrong], recipe={}, games=sources))
        assert (frame.id, kind) in {finding[:2] for finding in result.findings}
