"""The release number, kept apart so that the build and `--version` import nothing else."""

__version__ = "0.1.0"
