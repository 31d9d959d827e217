description: The condition stays in the finding, and a new unknown asks what would meet it.
scenario: Should I go freelance?
turns:
  - ask: Would you work weekends?
  - say: Usually no, but for the right client I would.
    expect:
      commitment: conditional
      question_status: answered
      findings: {quote: for the right client, commitment: conditional}
      surfaced: 1
