"""Static-frame evaluation of vision-language models, with answers proven by the emulator."""

from framebench.version import __version__

__all__ = ["__version__"]
