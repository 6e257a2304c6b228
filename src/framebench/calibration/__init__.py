"""Drafting a profile by experiment. Nothing here knows any game."""
