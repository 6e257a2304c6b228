"""What the back ends that run weights on this machine have in common."""
