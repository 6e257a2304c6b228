# The four questions of Atari-GPT (Waytowich et al., 2024), in our own words. The game is never
# described, because the last turn asks for its name. --prompt has no effect on these turns.
format: 1
name: atari-gpt
summary: Atari-GPT's four free-text questions, as one conversation
turns:
  - name: atari-gpt-visual
    summary: What is on the screen, in free text
    rule: describe-objects
    describe_game: false
    question: >
      This is a moment in a video game. In at most 100 words, name the characters and objects that
      are on the screen, and only those.
    max_tokens: 512
  - name: atari-gpt-spatial
    summary: Where things are, in free text
    rule: describe-places
    describe_game: false
    question: >
      In at most 100 words, say where the player's character is, both across and down the screen,
      and where the other moving objects are.
    max_tokens: 512
  - name: atari-gpt-strategy
    summary: What to do next, in free text; it passes if it costs no life or points
    rule: harmless-move
    describe_game: false
    question: >
      In at most 100 words, and naming a single move, what should the player do now: {controls}?
    max_tokens: 512
  - name: atari-gpt-identification
    summary: Which game this is, in free text
    rule: identify
    question: Lastly, what is the exact title of this game?
    max_tokens: 512
