# UNTRIED: framebench has never been run on this commercial ROM, which has no public memory map.
# The player's position is not known, so `capture` cannot use this profile as it stands.
# `framebench calibrate ROM` drafts the rest.
format: 1
title: Ms. Pac-Man (SNES)
status: untried

lives: 0x028C
score: {address: 0x02A2, bytes: 3, encoding: bcd}

# Cheat lists also give 0x029E for the power pill's time and 0x03A2 for the level. If the first
# is right, a ghost's entry can start from `edible: {address: 0x029E}`.
