"""From a running game to a balanced, verified dataset."""
