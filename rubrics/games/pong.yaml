format: 1
title: Pong
aliases: [Video Olympics, Pong Sports]
relatives: [Tennis, Table Tennis, Ping Pong]
description: >
  The game is Pong on the Atari 2600. The player is the green paddle, the opponent is the orange
  paddle and the ball is white. A ball that gets past the player costs a point.
timing: >
  The player's paddle is standing still; one move shifts it by about one and a half times its
  length.
objects:
  player:
    one: player
    synonyms: [green paddle, right paddle, paddle, bat]
  opponent:
    one: opponent
    synonyms: [orange paddle, left paddle, computer, enemy, paddles, bats]
  ball:
    one: ball
    synonyms: [white dot, white square, white rectangle]
scenery: [score, wall, border, court, field, line]
target: {kind: ball, axis: vertical}
actions:
  up: {}
  down: {}
  noop: {means: do nothing}
