format: 1
title: Seaquest
relatives: [Sub Hunt, Polaris, Sea Hunt]
description: >
  The game is Seaquest on the Atari 2600. The player is the yellow submarine, whose tower is nearer
  its bow, and its shot is a yellow line. Sharks come in bright colours, enemy submarines and the
  patrol boat on the surface are grey, and divers and enemy torpedoes are blue. Touching anything
  but a diver costs a life.
timing: >
  One move carries the player twice its own length.
objects:
  player:
    one: player
    synonyms: [yellow submarine, yellow sub, player's submarine, submarine, sub]
  shark:
    one: shark
    synonyms: [fish, sea creature]
  submarine:
    one: enemy submarine
    synonyms: [enemy sub, grey submarine, gray submarine, grey sub, gray sub]
  boat:
    one: patrol boat
    synonyms: [boat, surface ship, patrol ship, patrol submarine]
  diver:
    one: diver
    synonyms: [swimmer, scuba diver]
    # Those aboard are drawn under the oxygen gauge.
    also_scenery: true
  torpedo:
    one: enemy torpedo
    many: enemy torpedoes
    synonyms: [torpedo, enemy missile, blue torpedo]
  shot:
    one: player's shot
    synonyms: [shot, bullet, player's torpedo, yellow line]
scenery: [score, lives, oxygen, oxygen bar, water, sea, ocean, surface, sea floor, sky, logo]
counted: shark
target: {kind: shark, axis: both}
actions:
  up: {}
  down: {}
  left: {}
  right: {}
  fire: {means: shoot straight ahead}
  noop: {means: do nothing}
