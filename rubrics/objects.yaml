format: 1
name: objects
summary: Which kinds of object are visible
rule: objects
question: "Which of these are visible now: {kinds}?"
styles:
  free-form: Name only those that you see.
  structured: "Reply in one line:\nVISIBLE: <those that you see, or the word none>"
  json: 'Reply in JSON only: {"visible": ["<kind>", ...]}'
label: VISIBLE
max_tokens: 512
