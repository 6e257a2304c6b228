"""`framebench rescore`."""

import argparse

from framebench.cli.running import add_json_flag, show_result


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", help="a run's folder, or hf://OWNER/NAME")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    from framebench.api import rescore

    return show_result(rescore(args.folder), as_json=args.json)
