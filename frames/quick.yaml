description: The default for eval. These are the leading frames of the standard set.
game: ms-pacman
frames: 120
seed: 0
digest: 81bccd699886461bd335fe902065d21a45197093b55e1f6516fa28371210a433
