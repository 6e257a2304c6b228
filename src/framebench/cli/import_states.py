"""`framebench import`."""

import argparse
from pathlib import Path

from framebench.cli.output import printable, progress_bar, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help=".mss states, .probe recordings, screenshots with WRAM dumps, or folders of them",
    )
    parser.add_argument(
        "--profile", metavar="FILE", help="the memory map to label with: a file or a shipped name"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("datasets/imported"),
        metavar="DIR",
        help="(default: %(default)s)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the dataset in DIR")


def run(args: argparse.Namespace) -> int:
    from framebench.importing.importer import import_frames

    with progress_bar("Importing") as progress:
        imported = import_frames(
            args.paths, args.out, profile=args.profile, overwrite=args.overwrite, progress=progress
        )
    for problem in imported.problems:
        say(f"left out: {problem}")
    frames = len(imported.dataset)
    print(printable(f"Imported {frames:,} frame{'s' * (frames != 1)} into {args.out}"))
    if args.profile:
        print(f"  {imported.with_moves:,} with move labels, which need a clear-cut recording")
    else:
        print("  unlabelled: pass --profile to label them")
    if imported.repeats:
        print(f"  {imported.repeats:,} repeated an earlier frame")
    if imported.problems:
        print(f"  {len(imported.problems):,} could not be imported")
    return 1 if imported.problems else 0
