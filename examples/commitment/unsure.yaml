description: What evidence could settle is left to find out. What only the person can settle stays open.
scenario: Should we buy the house on Mill Lane?
turns:
  - ask: How much would the repairs cost?
    expect: {route: evidence}
  - say: No idea.
    expect: {commitment: unsure, question_status: to_find_out}
  - ask: What matters most to you in a home?
    expect: {route: user}
  - say: I don't know.
    expect: {commitment: unsure, question_status: open}
