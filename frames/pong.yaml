description: Close calls in Pong. Some moves need --history 1.
game: pong
frames: 200
seed: 0
digest: 200affd8dbefe9e3befc6f64e4a3fac0a208373cc6fb021056c00730de065481
