description: A plain answer closes the question, whatever its topic.
scenario: Should I open a second shop?
turns:
  - ask: How much would the fit-out cost?
  - say: About 40k.
    expect:
      commitment: firm
      question_status: answered
      findings: {quote: About 40k., commitment: firm}
