description: Close calls in Breakout. Some moves need --history 1.
game: breakout
frames: 200
seed: 0
digest: 9fd3c06b9bbf1af38b930e11c090f0d2230fe5d454daf8eec98fbd1bf0b794e2
