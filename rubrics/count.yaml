format: 1
name: count
summary: How many objects of one kind are visible
rule: count
question: How many {counted} are visible now?
styles:
  free-form: Give the number.
  structured: "Reply in one line:\nCOUNT: <the number>"
  json: 'Reply in JSON only: {"count": <the number>}'
label: COUNT
max_tokens: 512
