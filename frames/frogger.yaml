description: Close calls in Frogger. Every move needs --history 1.
game: frogger
frames: 200
seed: 0
digest: b4e7f17325528bf9fb6effe0c13e4def45c23e07966f7acc40c481e92c694446
