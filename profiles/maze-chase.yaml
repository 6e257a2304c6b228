# The project's own cartridge. It uses most of the format, so copy it to start a profile.
format: 1
title: Maze Chase
game: maze-chase
status: tried
lag: 1

# The score bar covers the top 16 rows.
view: {top: 16}
camera:
  x: {address: 0x020C, bytes: 2}
  y: {address: 0x020E, bytes: 2}

# A sprite of even size has its centre between two pixels.
player:
  x: {address: 0x0210, bytes: 2, offset: -0.5}
  y: {address: 0x0212, bytes: 2, offset: 15.5}
  size: [14, 14]
  colours: [ffe700]

# A ghost's colours: its own, edible, about to recover, and its pupils.
ghosts:
  - name: red
    x: {address: 0x021D, bytes: 2, offset: -0.5}
    y: {address: 0x0225, bytes: 2, offset: 15.5}
    size: [14, 14]
    colours: [ff1818, 2942ff, 9cadff, '101873']
    edible: {address: 0x0231, values: [3]}
    eyes: {address: 0x0231, values: [4]}
  - name: pink
    x: {address: 0x021F, bytes: 2, offset: -0.5}
    y: {address: 0x0227, bytes: 2, offset: 15.5}
    size: [14, 14]
    colours: [ffa5ce, 2942ff, 9cadff, '101873']
    edible: {address: 0x0232, values: [3]}
    eyes: {address: 0x0232, values: [4]}
  - name: cyan
    x: {address: 0x0221, bytes: 2, offset: -0.5}
    y: {address: 0x0229, bytes: 2, offset: 15.5}
    size: [14, 14]
    colours: [00e7f7, 2942ff, 9cadff, '101873']
    edible: {address: 0x0233, values: [3]}
    eyes: {address: 0x0233, values: [4]}
  - name: orange
    x: {address: 0x0223, bytes: 2, offset: -0.5}
    y: {address: 0x022B, bytes: 2, offset: 15.5}
    size: [14, 14]
    colours: [ff8c10, 2942ff, 9cadff, '101873']
    edible: {address: 0x0234, values: [3]}
    eyes: {address: 0x0234, values: [4]}

pellets:
  address: 0x03C8
  rows: 21
  columns: 19
  pellet: [1]
  power: [2]
  first: [7.5, 23.5]
  pitch: [16, 16]
  size: [4, 4]
  colours: [ffffff]

lives: 0x0206
score: {address: 0x0207, bytes: 3, encoding: bcd}
playing: {address: 0x0201, values: [1]}
probe: {frames: 6, slack: 0}
