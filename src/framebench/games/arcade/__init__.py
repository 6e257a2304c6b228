"""What Atari games other than Ms. Pac-Man share. A game subclasses `machine.Arcade`."""
