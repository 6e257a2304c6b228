description: Alien's first maze, with eggs, open directions and aliens.
game: alien
frames: 200
seed: 0
digest: 01ca8f5cf9109512c2b6b2edabef94020a0bf469df35b9d3bda258c9dcd675c9
