description: Close calls in Space Invaders, under a falling shot.
game: space-invaders
frames: 200
seed: 0
digest: d85ab360cb8ebf4d07a20e420202c8c0e98f56f49c84c102784981fd9173cd65
