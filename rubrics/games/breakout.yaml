format: 1
title: Breakout
aliases: [Breakaway IV]
relatives: [Super Breakout, Arkanoid, Brick Breaker]
description: >
  The game is Breakout on the Atari 2600. The player is the red paddle, the ball is a small
  rectangle and the bricks form coloured rows. A ball that gets past the paddle costs a life.
timing: >
  The paddle is standing still; one move shifts it by about one and a half times its full length.
objects:
  player:
    one: player
    synonyms: [paddle, bat, platform]
  ball:
    one: ball
    synonyms: [red dot, red square]
  bricks:
    one: brick
    synonyms: [block, brick wall, rainbow]
scenery: [score, lives, wall, border]
target: {kind: ball, axis: horizontal}
actions:
  left: {}
  right: {}
  fire: {means: "serve, if no ball is in play", synonyms: [serve, launch]}
  noop: {means: do nothing}
