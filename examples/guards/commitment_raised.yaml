description: A model calls a guess firm. The guard keeps it as a guess.
scenario: Should I open a second shop?
turns:
  - ask: When would it open?
  - say: Maybe in the spring, but I'm only guessing.
    model_reply:
      spans: [{span: 1, commitment: firm}]
    expect:
      refusals: commitment_raised
      not:
        findings: {commitment: firm}
