"""Maze Chase, the project's own SNES cartridge."""
