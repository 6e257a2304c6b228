"""`framebench eval`."""

import argparse

from framebench.cli.running import add_run_flags, run_command


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_flags(parser, "what the model is shown (default: raw; `framebench list views`)")


def run(args: argparse.Namespace) -> int:
    return run_command("eval", args)
