format: 1
title: Space Invaders
relatives: [Galaxian, Galaga, Demon Attack, Phoenix]
description: >
  The game is Space Invaders on the Atari 2600. The player is the green cannon. Invaders are olive,
  shields are orange, a saucer is purple and a shot is a thin grey line. A falling shot that hits
  the cannon costs a life, and cannot be shot down.
timing: >
  One move shifts the cannon by about its own width, and in that time a shot falls by twice its own
  length.
objects:
  player:
    one: player
    synonyms: [cannon, laser cannon, player's ship, green ship, turret, tank, defender]
  invader:
    one: invader
    synonyms: [alien, enemy, enemies, monster]
  shield:
    one: shield
    synonyms: [bunker, barrier, barricade]
  saucer:
    one: saucer
    synonyms: [UFO, mothership, mother ship, mystery ship, command ship, bonus ship]
  shot:
    one: shot
    synonyms: [bullet, bomb, missile, projectile, laser, laser beam]
scenery: [score, lives, ground]
counted: invader
target: {kind: shield, axis: horizontal}
actions:
  left: {}
  right: {}
  fire: {}
  left-fire: {}
  right-fire: {}
  noop: {means: do nothing}
