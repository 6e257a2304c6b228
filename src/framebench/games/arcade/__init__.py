"""What the Atari games but Ms. Pac-Man share. Most subclass `open_field.OpenField`."""
