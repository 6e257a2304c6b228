description: The full set from the project's SNES cartridge, over 400 generated mazes.
game: maze-chase
frames: 2000
seed: 0
digest: a07891adc5a0c25b96d562437d40cde0beb73a471b297fb5f5eb0f1f894f84a3
