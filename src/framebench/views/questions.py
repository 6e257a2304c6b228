"""The built-in tasks by how much of the screen they need, for `gives_away` and `withholds`."""

LOCAL = frozenset({"open-directions", "pellets"})
"""Answered from what lies next to the player."""
CENSUS = frozenset({"ghosts", "count"})
"""Answered from a list of everything that moves."""
LAYOUT = frozenset(
    {
        "locate",
        "nearest-ghost",
        "nearest-object",
        "objects",
        "atari-gpt-visual",
        "atari-gpt-spatial",
    }
)
"""Answered only from the whole screen."""
IDENTITY = frozenset({"identify", "atari-gpt-identification"})
