"""`framebench preprocess`."""

import argparse
import json
from pathlib import Path

from framebench.cli.flags import whole_number
from framebench.cli.output import printable
from framebench.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("view", metavar="VIEW", help="such as mark-walls; see: list views")
    parser.add_argument("image", type=Path, metavar="IMAGE", help="a screenshot, of any size")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PNG",
        help="the picture to write (default: IMAGE-VIEW.png in this folder; none with --json)",
    )
    parser.add_argument("--game", help="(default: recognised from the picture)")
    parser.add_argument(
        "--scale",
        type=whole_number(1),
        metavar="N",
        help="enlarge N times (default: up to 3, less for a screenshot that is large already)",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the player and the open directions as JSON"
    )


def run(args: argparse.Namespace) -> int:
    from framebench.files.atomic import write_whole
    from framebench.views.preprocess import preprocess, read_screenshot

    out: Path | None = args.out
    if out and out.suffix.lower() != ".png":
        raise InputError(f"The result is a PNG, so --out must end in .png; it is {out}.")
    picture = read_screenshot(args.image)
    if out and out.exists() and out.samefile(args.image):
        raise InputError(f"--out would overwrite the screenshot {args.image}. Choose another.")
    result = preprocess(args.view, picture, game=args.game, scale=args.scale)
    if result.png is None and out:
        raise InputError(f"The view {result.view!r} shows no picture. Leave out --out.")
    if result.png and (out or not args.json):
        out = out or Path(f"{args.image.stem}-{result.view}.png")
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, result.png)
    player, ways = result.player, result.open_directions
    if args.json:
        facts = {
            "view": result.view,
            "game": result.game,
            "player": player and {"x": player[0], "y": player[1]},
            "open_directions": ways,
            "scale": result.scale,
            "note": result.note,
            "out": out and str(out),
        }
        print(json.dumps(facts, indent=2))
        return 0
    lines = {
        "game": result.game,
        "player": player and f"x={player[0]:g}, y={player[1]:g}",
        "open": ways and ", ".join(ways),
        "picture": out,
        "note": result.note,
    }
    print(printable("\n".join(f"{name}: {value}" for name, value in lines.items() if value)))
    return 0
