"""Frames from outside: Mesen states, and screenshots with RAM dumps."""
