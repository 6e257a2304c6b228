format: 1
title: Alien
relatives: [Pac-Man, Ms. Pac-Man, Aliens]
description: >
  The game is Alien on the Atari 2600. The player is the thin, pale blue figure. Walls are purple,
  on blue. Eggs are tiny dots in the corridors, and are drawn in only one half of the maze at a
  time. An alien may be green, yellow or pink, and turns blue while edible. A pulsar is a small
  salmon star, and a prize is a small yellow object.
objects:
  player:
    one: player
    synonyms: [human, man, person, character, crew member, astronaut, blue figure, stick figure]
  alien:
    one: alien
    synonyms: [enemy, enemies, monster, creature, ghost]
    names:
      green: [cyan, teal, turquoise, aqua, mint]
      yellow: [gold]
      pink: [purple, magenta, violet]
  pulsar:
    one: pulsar
    synonyms: [star, power-up, power pellet]
  prize:
    one: prize
    synonyms: [bonus, rocket]
  pellet:
    one: egg
    synonyms: [dot, pellet]
scenery: [maze, wall, corridor, tunnel, score, lives]
counted: alien
target: {kind: alien, axis: both}
actions:
  up: {}
  down: {}
  left: {}
  right: {}
