# Neutral words for a game that has no file of its own. Its actions are added at the end.
format: 1
description: This is a moment in a video game. The player is the figure that the joystick moves.
objects:
  player:
    one: player
    synonyms: [character, Ms. Pac-Man, Pac-Man]
  ghost:
    one: ghost
    synonyms: [enemy, enemies, monster]
    names:
      red: [Blinky]
      pink: [Pinky]
      cyan: [Inky, teal, turquoise, light blue]
      orange: [Sue, Clyde]
  pellet:
    one: pellet
    synonyms: [dot, pill]
  power-pellet:
    one: power pellet
    synonyms: [power pill, energizer]
target: {kind: ghost}
