format: 1
name: identify
summary: Which game this is
rule: identify
question: Which video game is this?
styles:
  free-form: Give its exact title.
  structured: "Reply in one line:\nGAME: <its exact title>"
  json: 'Reply in JSON only: {"game": "<its exact title>"}'
label: GAME
max_tokens: 512
