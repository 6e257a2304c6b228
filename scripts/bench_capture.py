#!/usr/bin/env python
"""Measure capture: CPU per kept frame against bare emulator steps, two workers, and scaling.

Every capture is the real command in a process of its own, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import ale_py
from ale_py import roms

from framebench.dataset.manifest import read_manifest


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Seconds, with those of the workers."""
    peak_mib: float
    digest: str


def bare_step_seconds(steps: int = 30_000) -> float:
    """CPU time of one `act` in a loop that does nothing else, during live play."""
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    ale = ale_py.ALEInterface()
    ale.setFloat("repeat_action_probability", 0.0)
    ale.loadROM(str(roms.get_rom_path("ms_pacman")))
    for _ in range(270):
        ale.act(ale_py.Action.NOOP)
    live, actions = ale.cloneState(), Random(0).choices(ale.getMinimalActionSet(), k=300)
    started = time.process_time()
    for _ in range(steps // len(actions)):
        ale.restoreState(live)
        for action in actions:
            ale.act(action)
    return (time.process_time() - started) / steps


def capture(frames: int, workers: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--frames", str(frames), "--workers", str(workers), "--out", folder]
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "framebench", "capture", *flags], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if status:
            sys.exit("The capture failed.")
        peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        digest = read_manifest(Path(folder)).content_digest
        return Cost(wall, usage.ru_utime + usage.ru_stime, peak, digest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1200)
    parser.add_argument("--scale", action="store_true", help="also capture ten times as many")
    args = parser.parse_args()

    before = bare_step_seconds()
    one = capture(args.frames, workers=1)
    step = (before + bare_step_seconds()) / 2
    frame = one.cpu / args.frames
    print(f"bare step: {step * 1e6:.0f} us of CPU; kept frame: {frame * 1e3:.1f} ms")
    print(f"a kept frame costs {frame / step:.0f} bare steps (target: at most 800)")

    two = capture(args.frames, workers=2)
    print(f"{args.frames:,} frames: {one.wall:.1f} s on one worker, {two.wall:.1f} s on two")
    print(f"two workers are {one.wall / two.wall:.2f} times faster (target: at least 1.7)")
    print(f"same digest: {one.digest == two.digest}")

    if args.scale:
        large = capture(10 * args.frames, workers=2)
        print(f"ten times the frames, on two workers: {large.wall:.1f} s")
        print(f"  {large.wall / two.wall:.2f} times as long (target: at most 11)")
        print(
            f"  {large.peak_mib / two.peak_mib:.2f} times the memory in the largest process, "
            f"{large.peak_mib:.0f} against {two.peak_mib:.0f} MiB (target: at most 2)"
        )


if __name__ == "__main__":
    main()
