description: A ranking says neither that something is a hard limit nor that it isn't.
scenario: Should I take the job at the startup?
turns:
  - ask: Is a stable income a hard limit, or could you trade it?
  - say: Stability counts for more with me than pay.
    expect:
      commitment: relative
      question_status: open
      behaviour: clarify
      not:
        findings: {commitment: firm}
