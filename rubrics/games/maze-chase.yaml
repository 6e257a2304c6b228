format: 1
title: Maze Chase
aliases: [Pac-Man clone, Pac-Man-like, Pac-Man-style]
relatives: [Pac-Man, Ms. Pac-Man, Jr. Pac-Man, Super Pac-Man]
# No model can know this game's name, so naming a relative is as right as the picture allows.
original: true
description: >
  The game is a maze chase on the SNES, and the screen shows part of the maze. The player is the
  yellow figure. Walls are thin magenta lines, corridors are black and pellets are white dots.
  A ghost may be red, pink, cyan or orange, and turns blue while edible.
objects:
  player:
    one: player
    synonyms: [Ms. Pac-Man, Pac-Man, character, yellow figure, yellow circle, yellow sprite]
  ghost:
    one: ghost
    synonyms: [enemy, enemies, monster, Blinky, Pinky, Inky, Sue, Clyde]
    names:
      red: [Blinky, crimson]
      pink: [Pinky, purple, violet]
      cyan: [Inky, teal, turquoise, aqua, light blue]
      orange: [Sue, Clyde, brown, tan]
  pellet:
    one: pellet
    synonyms: [dot, pill]
  power-pellet:
    one: power pellet
    synonyms: [power pill, energizer, energiser, power-up, large pellet, big dot, large dot]
scenery: [maze, wall, corridor, tunnel, score, lives, ghost house, ghost pen, ghost box]
counted: ghost
target: {kind: ghost, axis: both}
actions:
  up: {}
  down: {}
  left: {}
  right: {}
