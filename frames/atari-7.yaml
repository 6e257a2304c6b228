description: The seven Atari-GPT games in turn, so any multiple of seven frames is even. Frogger's moves need --history 1.
games: [ms-pacman, alien, breakout, frogger, pong, seaquest, space-invaders]
frames: 210
seed: 0
digest: d6722e8374a2d20197c0d5f3752a00600f3bf082102e5bad4bf5f7323ce0592e
