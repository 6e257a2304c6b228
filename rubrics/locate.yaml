format: 1
name: locate
summary: The ninth of the screen that holds the player
rule: locate
question: >
  With the whole screen cut into equal thirds each way, in which row (top, middle or bottom) and
  column (left, centre or right) is the player?
styles:
  free-form: Name the row, then the column.
  structured: "Reply in one line:\nREGION: <row> <column>"
  json: 'Reply in JSON only: {"region": "<row> <column>"}'
label: REGION
max_tokens: 512
