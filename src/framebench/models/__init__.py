"""Back ends that turn requests into replies."""
