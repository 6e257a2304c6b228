description: The seven Atari-GPT games in turn, so any multiple of seven frames is even. Frogger's moves need --history 1.
games: [ms-pacman, alien, breakout, frogger, pong, seaquest, space-invaders]
frames: 210
seed: 0
digest: c0080f928e5c72db3f2616c027206e73e34716fcc9a43179e6c4d0cfaa24c2d2
