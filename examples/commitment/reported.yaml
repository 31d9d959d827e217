description: Someone else's word is kept with who said it.
scenario: Should we buy the house on Mill Lane?
turns:
  - ask: What state is the roof in?
  - say: The agent says the roof is fine.
    expect:
      commitment: reported
      question_status: tentative
      findings: {quote: The agent says, commitment: reported}
