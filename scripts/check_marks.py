"""How often `mark-walls` finds the emulator's open directions, on stored and on spoilt pictures.

    python scripts/check_marks.py DATASET [--limit FRAMES] [--all]

The reader gets the picture alone and is not told the game. A picture in which it finds no player
counts as wrong. The exit status is 1 if a target is missed.
"""

import argparse
import io
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from time import process_time

import numpy as np
from PIL import Image, ImageOps

from framebench.capture.sources import open_dataset
from framebench.dataset.frame import Frame
from framebench.games.game import GAMES, Game
from framebench.pictures import decode
from framebench.views.preprocess import NoPlayerError, recognise

Spoil = Callable[[Image.Image, random.Random], Image.Image]
FILTERS = [Image.Resampling[name] for name in ("NEAREST", "BILINEAR", "BICUBIC", "LANCZOS")]


def jpeg(image: Image.Image, quality: int) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.fromarray(decode(buffer.getvalue()))


def rescaled(image: Image.Image, rng: random.Random) -> Image.Image:
    """1.5 to 4 times the size, a third of them stretched to a square; JPEG quality 60 to 95."""
    factor = rng.uniform(1.5, 4)
    width, height = round(image.width * factor), round(image.height * factor)
    size = (height, height) if rng.random() < 1 / 3 else (width, height)
    return jpeg(image.resize(size, rng.choice(FILTERS)), rng.randint(60, 95))


def framed(image: Image.Image, rng: random.Random) -> Image.Image:
    border = (rng.randint(0, 80), rng.randint(4, 40))
    return jpeg(ImageOps.expand(rescaled(image, rng), border, rng.choice(["black", "white"])), 90)


def repainted(image: Image.Image, rng: random.Random) -> Image.Image:
    """Twice as wide, as Atari emulators save it, with another gamma and tint."""
    gamma = rng.uniform(0.8, 1.25)
    curves = [255 * (np.arange(256) / 255) ** gamma * rng.uniform(0.95, 1) for _ in "RGB"]
    wide = image.resize((image.width * 2, image.height), Image.Resampling.NEAREST)
    return wide.point(np.concatenate(curves).round().astype(int).tolist())


# Name: how the picture is spoilt, and the share that must be right.
CONDITIONS: dict[str, tuple[Spoil, float]] = {
    "as stored": (lambda image, rng: image, 0.999),
    "rescaled, JPEG": (rescaled, 0.99),
}
HARDER: dict[str, tuple[Spoil, float]] = {
    "native size, JPEG 75": (lambda image, rng: jpeg(image, 75), 0),
    "224x224, JPEG 75": (lambda image, rng: jpeg(image.resize((224, 224)), 75), 0),
    "twice the size, JPEG 30": (lambda image, rng: jpeg(ImageOps.scale(image, 2), 30), 0),
    "rescaled, in a border": (framed, 0),
    "another palette": (repainted, 0),
}


def outcome(frame: Frame, image: Image.Image, games: list[Game]) -> str:
    try:
        game, sight = recognise(np.asarray(image), games)
    except NoPlayerError:
        return "no player"
    right = game == frame.game and {*sight.open_directions} == {*(frame.open_directions or ())}
    return "right" if right else "wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--all", action="store_true", help="add harder pictures, with no target")
    args = parser.parse_args()
    games = [GAMES.get(name) for name in GAMES.names()]
    conditions = CONDITIONS | HARDER if args.all else CONDITIONS
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    seconds: dict[tuple[str, str], float] = defaultdict(float)
    for frame in open_dataset(args.dataset).frames(args.limit, memory=False):
        if frame.open_directions is None:
            continue
        stored = Image.fromarray(frame.picture())
        for name, (spoil, _) in conditions.items():
            image = spoil(stored, random.Random(frame.id))
            start = process_time()
            result = outcome(frame, image, games)
            seconds[frame.game, name] += process_time() - start
            counts[frame.game, name][result] += 1
            if result != "right":
                print(f"{frame.id}, {name}: {result}", file=sys.stderr)
    if not counts:
        sys.exit("No frame of this dataset has open directions.")
    for (game, name), count in counts.items():
        total = count.total()
        print(
            f"{game}, {name}: {count['right']}/{total} right ({count['right'] / total:.2%}), "
            f"{count['wrong']} wrong, {count['no player']} with no player found; "
            f"{1000 * seconds[game, name] / total:.1f} ms of CPU a picture"
        )
    return any(c["right"] < conditions[name][1] * c.total() for (_, name), c in counts.items())


if __name__ == "__main__":
    sys.exit(main())
