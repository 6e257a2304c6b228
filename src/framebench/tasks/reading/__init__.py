"""Finding the answer in a reply. Every reader gives none rather than guess, in linear time."""
