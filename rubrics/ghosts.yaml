format: 1
name: ghosts
summary: Which ghosts are visible, and how many are edible
rule: ghosts
question: Which ghosts are visible now?
styles:
  free-form: Give the colour of each that is not edible, and the number that are.
  structured: |
    Reply in two lines:
    GHOSTS: <the colour of each that is not edible, or the word none>
    EDIBLE: <how many are edible>
  json: >
    Reply in JSON only: {"ghosts": ["<colour of one that is not edible>", ...], "edible": <how many>}
label: GHOSTS
max_tokens: 512
