description: A model adds a figure that the person never gave, and points at a sentence that isn't there.
scenario: Should I open a second shop?
turns:
  - ask: How much is the rent?
  - say: The rent is 900 a month.
    model_reply:
      spans: [{span: 7, commitment: firm}]
      inferences: [{about: s1, text: The deposit is 5400.}]
    expect:
      refusals: [unknown_span, invented_detail]
      findings: 900 a month
      not: {understanding: 5400}
