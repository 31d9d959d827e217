description: A guess is held as provisional, and the question is not asked again at once.
scenario: Should I open a second shop?
turns:
  - ask: When would it open?
  - say: Spring, at a guess.
    expect:
      commitment: hedged
      question_status: tentative
      not:
        findings: {commitment: firm}
        question: When would it open?
