description: An answer to something else is kept, and the question stays open.
scenario: Should we buy the house on Mill Lane?
turns:
  - ask: How much would the repairs cost?
  - say: The school is a five minute walk from the house.
    expect:
      commitment: elsewhere
      question_status: open
      findings: five minute walk
