description: Frames followed by their twins, with pellets cleared, a ghost moved or made edible.
game: ms-pacman
frames: 160
seed: 0
twins: true
digest: 2d5f78b1f7672e278d929a74bf64363ffb75171297706559612f795882c05daf
