"""Real frames for tests."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

from framebench.capture.capturing import capture


def small_set(game="ms-pacman", frames=24, twins=False):
    """A dataset that is captured once per test process. Copy its folder before changing it."""
    return _captured(game, frames, twins)


@functools.cache
def _captured(game, frames, twins):
    folder = Path(tempfile.mkdtemp(prefix="framebench-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return capture(folder / "frames", game=game, frames=frames, twins=twins)
