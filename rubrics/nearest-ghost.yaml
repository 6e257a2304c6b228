format: 1
name: nearest-ghost
summary: The side of the player on which the nearest ghost is
rule: nearest-ghost
question: >
  Seen from the player, is the ghost that is nearest in a straight line mainly above,
  below, left or right?
styles:
  free-form: Name one side.
  structured: "Reply in one line:\nSIDE: <one side>"
  json: 'Reply in JSON only: {"side": "<one side>"}'
label: SIDE
max_tokens: 512
