format: 1
name: pellets
summary: The ways in which a pellet comes next
rule: pellets
question: >
  In which directions does the player's very next step along a corridor reach an uneaten
  {pellet}: up, down, left or right?
styles:
  free-form: Name every such direction, or say that there is none.
  structured: "Reply in one line:\nPELLETS: <every such direction, or the word none>"
  json: 'Reply in JSON only: {"pellets": ["<direction>", ...]}'
label: PELLETS
max_tokens: 768
