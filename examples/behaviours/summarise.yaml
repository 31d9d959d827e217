description: A summary plays back what was said.
scenario: Should I sell my car?
turns:
  - ask: What is it worth?
  - say: It is worth 4,000.
  - say: Can you summarise where we are?
    expect:
      move: ask_summary
      behaviour: summarise
      reply: 4,000
      findings: 0
