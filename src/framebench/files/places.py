"""The folders that framebench reads its own data from and caches things in."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(folder: str) -> Path:
    """A top-level data folder, such as `rubrics`: inside the wheel, or in the checkout."""
    installed = _PACKAGE / "shipped"
    return (installed if installed.is_dir() else _PACKAGE.parent.parent) / folder


def cache_folder(name: str) -> Path:
    """A folder, made on demand, under $FRAMEBENCH_CACHE or the platform's cache directory."""
    root = os.environ.get("FRAMEBENCH_CACHE") or platformdirs.user_cache_dir("framebench")
    folder = Path(root).expanduser() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
