"""Small frames that no emulator made, for testing storage alone."""

import zlib

import numpy as np

from framebench.dataset.frame import Frame
from framebench.dataset.manifest import GameSource
from framebench.dataset.writer import write_dataset
from framebench.games.scene import GameObject, Move, Pellet
from framebench.pictures import encode_png


def frame(number, **changes):
    picture = np.random.default_rng(number).integers(0, 2, (30, 40, 3), dtype=np.uint8) * 200
    fields = {
        "id": f"frame-{number}",
        "game": "made-up",
        "episode": f"episode-{number // 3}",
        "maze": number % 2,
        "image": encode_png(picture),
        "ram": bytes([number % 256] * 8),
        "state": zlib.compress(b"state"),
        "inputs": ("up",),
        "objects": (GameObject("player", "player", 10.0, 12.5, row=1, column=2),),
        "pellets": (Pellet(4.0, 5.0, False, True, 0, 0),),
        "open_directions": ("up", "left"),
        "moves": (Move("up", True, True, 10), Move("down", False)),
        "junction": "corner",
    }
    return Frame(**{**fields, **changes})


def write(folder, frames, **options):
    return write_dataset(folder, frames, recipe={}, games={"made-up": GameSource()}, **options)
