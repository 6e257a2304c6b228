# The words of one game: what prompts call things, and what replies may call them.
format: 1
title: Ms. Pac-Man
# Other names of this very game. Letter case, dots, hyphens and spaces never matter.
aliases: [Miss Pac-Man, Mrs. Pac-Man]
# Games that it is easily taken for. They score on `family`, not on `correct`.
relatives: [Pac-Man, Jr. Pac-Man, Super Pac-Man]
# Follows the picture in every prompt but `identify` and `atari-gpt`. It says how things look,
# never how many there are or where.
description: >
  The game is Ms. Pac-Man on the Atari 2600. The player is the golden figure with a mouth; yellow
  ones outside the maze are spare lives. Pellets are small dashes in the corridors. A ghost may be
  red, pink, greenish cyan or orange, and turns blue while edible.
# A `timing` sentence may follow, on what one move does in a captured frame. Play leaves it out.
# Added to the description, by the frame's `maze`.
mazes:
  0: Walls and pellets are salmon, on dark blue.
  1: Walls and pellets are light blue, on dark blue.
  2: Walls and pellets are grey, on dark blue.
  3: Walls and pellets are green, on dark blue.
# By the `kind` of the labels; `pellet` and `power-pellet` stand for the pellet map. Plurals in
# -s and -es are read without being listed. `names` maps each label `name` to its synonyms.
objects:
  player:
    one: player
    synonyms:
      [Ms. Pac-Man, Pac-Man, character, golden figure, yellow figure, yellow circle, yellow sprite]
  ghost:
    one: ghost
    synonyms: [enemy, enemies, monster, Blinky, Pinky, Inky, Sue, Clyde]
    names:
      red: [Blinky, crimson]
      pink: [Pinky, purple, magenta, violet]
      cyan: [Inky, greenish cyan, teal, turquoise, aqua, light blue, green]
      orange: [Sue, Clyde, brown, tan]
  fruit:
    one: fruit
    many: fruit
    synonyms: [cherry, cherries, strawberry, strawberries, pretzel, apple, pear, banana]
    # Also drawn in the status bar, so naming it is never an invention.
    also_scenery: true
  pellet:
    one: pellet
    synonyms: [dot, dash, wafer, pill]
  power-pellet:
    one: power pellet
    synonyms: [power pill, energizer, energiser, power-up, large pellet, big dot, large dot]
# Things on screen that have no labels. Naming them is neither needed nor held against a reply.
scenery: [maze, wall, corridor, tunnel, score, lives, ghost house, ghost pen, ghost box]
# The kind that `count` counts.
counted: ghost
# The kind that `nearest-object` asks about, and on which axis: both, horizontal or vertical.
target: {kind: ghost, axis: both}
# The game's actions in order. Give `means` where the name does not say it, and `synonyms` beyond
# the usual ones for up, down, left, right, fire and noop: `fire: {means: shoot a torpedo}`.
actions:
  up: {}
  down: {}
  left: {}
  right: {}
