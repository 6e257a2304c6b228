"""Measuring a whole process: wall time, CPU time with its children's, and peak memory."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FRAMEBENCH = (sys.executable, "-m", "framebench")


class Cost(NamedTuple):
    wall: float
    cpu: float
    mib: float


def measure(*command: object, env: dict[str, str] | None = None) -> Cost:
    """What the command costs. It must succeed."""
    # A child starts with its parent's peak memory, so a small process stands between the two.
    words = [sys.executable, "-S", __file__, *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | (env or {}))
    if done.returncode:
        sys.exit(f"{' '.join(words[3:])} failed:\n{done.stderr[-2000:]}")
    return Cost(*json.loads(done.stdout))


def use_test_support() -> None:
    """Make `tests.support`, which has the loopback provider, importable."""
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))


if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    mib = used.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    print(json.dumps([time.perf_counter() - start, used.ru_utime + used.ru_stime, mib]))
    sys.exit(os.waitstatus_to_exitcode(status))
