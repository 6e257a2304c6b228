description: The set to report scores on.
game: ms-pacman
frames: 1200
seed: 0
digest: 243afabcd3f18e1f9e2fec6dc7745dd720997b281c233444f3c0d58fd87c31cd
