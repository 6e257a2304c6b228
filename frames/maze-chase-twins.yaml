description: A small set from the project's SNES cartridge, with all five kinds of twin.
game: maze-chase
frames: 160
seed: 0
twins: true
digest: 3b8d2618ab5e2d1a930738ccf0669130fc5373adcc7b324de1f2933bd7a6f542
