description: The seven Atari-GPT games in turn, so any multiple of seven frames is even. Frogger's moves need --history 1.
games: [ms-pacman, alien, breakout, frogger, pong, seaquest, space-invaders]
frames: 210
seed: 0
digest: 6d78eaf47d689a80bb48bcada22a2bf3cc08d35eeb21827057446a9f591380cf
