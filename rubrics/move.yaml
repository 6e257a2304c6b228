# Copy this file, change what you like, and pass its path in --tasks. See docs/tasks.md.
format: 1
name: move
summary: The next move, scored as valid, safe and best
rule: move
question: "Which move should the player make now, to stay alive and score: {actions}?"
styles:
  free-form: Give your reasons briefly, and end with the one move that you choose.
  structured: |
    Reply in these five lines:
    PACMAN: <where the player is>
    GHOSTS: <where the enemies are>
    PELLETS: <where points can be won>
    DANGER: <which moves are unsafe>
    GO: <your one move>
  json: 'Reply in JSON only: {"reason": "<one sentence>", "go": "<your one move>"}'
label: GO
max_tokens: 1024
