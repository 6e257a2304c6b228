"""Questions about a frame: rubrics, prompts, reading replies and scoring them."""
