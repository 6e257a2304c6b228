description: Close calls in Seaquest. Some moves need --history 1.
game: seaquest
frames: 200
seed: 0
digest: 5fd380164caec94fe0dd07af128c0054d6e3b05da5bfcbad9d1872b34376dcdb
