"""Frames and the folders that hold them."""
