format: 1
title: Frogger
relatives: [Frogger II, Freeway, Crossy Road]
description: >
  The game is Frogger on the Atari 2600. The player is the light green frog, which turns yellow
  while it carries the white lady frog. Saved frogs sit in the bays at the top. On the road, a car
  or a white truck costs a life; counted from the bottom, lanes 1, 3 and 5 run left and the others
  right. In the river, turtles swim left and dive when blue, and logs and alligators drift right.
  Water costs a life, and so does the snake, which crawls right along the middle bank.
timing: >
  A move is one hop, and then a wait in which traffic moves by up to three frog lengths. The frog
  and the rest of its lane are drawn by turns.
objects:
  player:
    one: player
    synonyms: [frog, green frog, player's frog]
  car:
    one: car
    synonyms: [vehicle, race car, bulldozer, tractor, traffic]
  truck:
    one: truck
    synonyms: [lorry, lorries, bus, van]
  log:
    one: log
  turtle:
    one: turtle
    synonyms: [tortoise, lily pad]
  alligator:
    one: alligator
    synonyms: [crocodile, gator]
  snake:
    one: snake
  fly:
    one: fly
    many: flies
    synonyms: [insect]
  lady-frog:
    one: lady frog
    synonyms: [white frog, female frog]
  saved-frog:
    one: saved frog
    synonyms: [home frog, rescued frog, frog face]
scenery: [score, lives, timer, road, river, water, bank, sidewalk, median, bay, home, hedge]
counted: saved-frog
target: {kind: turtle, axis: horizontal}
actions:
  up: {}
  down: {}
  left: {}
  right: {}
  noop: {means: do nothing}
