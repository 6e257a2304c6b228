format: 1
name: nearest-object
summary: The side of the player on which the game's nearest target is
rule: nearest-object
question: >
  Seen from the player, is the {target} that is nearest in a straight line mainly {sides}?
styles:
  free-form: Name one side.
  structured: "Reply in one line:\nSIDE: <one side>"
  json: 'Reply in JSON only: {"side": "<one side>"}'
label: SIDE
max_tokens: 512
