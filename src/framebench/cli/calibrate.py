"""`framebench calibrate`."""

import argparse
import json
from pathlib import Path

from framebench.cli.output import printable, progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "rom",
        metavar="ROM",
        help="a .sfc or .smc file; an Atari .bin file or ale-py's name for one",
    )
    add("--state", type=Path, metavar="FILE", help="a SNES state of live play to start from")
    add("--core", help="the libretro core, by name or file")
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help="the profile to write, with a .png of evidence beside it (default: ROM's name.yaml)",
    )
    add("--overwrite", action="store_true", help="replace those two files")
    add("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    from framebench.calibration.calibrator import calibrate

    with progress_bar("Calibrating") as progress:
        result = calibrate(
            args.rom,
            args.out,
            state=args.state,
            core=args.core,
            overwrite=args.overwrite,
            progress=progress,
        )
    print(json.dumps(result.as_json()) if args.json else printable(result.as_text()))
    return 0 if result.profile.player else 1
