"""Emulators: step, read and write RAM, save and restore. They know no game."""
