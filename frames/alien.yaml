description: Alien's first maze, with eggs, open directions and aliens.
game: alien
frames: 200
seed: 0
digest: 49d268e80ab338eee7c3d2d81f270dbd3d64b512aec0e1291b1e41fc1050e301
