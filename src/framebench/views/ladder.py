"""The views that `diagnose` climbs, from no sight to perfect sight."""

LADDER = (
    "blind",
    "raw",
    "zoom",
    "mark-walls",
    "mark-sham",
    "mark-wrong",
    "own-words",
    "state-text",
)
