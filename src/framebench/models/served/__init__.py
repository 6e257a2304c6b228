"""What the back ends that talk to a server have in common."""
