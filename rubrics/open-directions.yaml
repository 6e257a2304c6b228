format: 1
name: open-directions
summary: The ways in which no wall stops the player
rule: open-directions
question: >
  From where the player stands, which directions are open, with no wall in the way:
  up, down, left or right?
styles:
  free-form: Name every open one.
  structured: "Reply in one line:\nOPEN: <every open direction>"
  json: 'Reply in JSON only: {"open": ["<direction>", ...]}'
label: OPEN
max_tokens: 768
