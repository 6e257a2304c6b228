description: The default set for eval; the leading frames of the standard set.
game: ms-pacman
frames: 120
seed: 0
