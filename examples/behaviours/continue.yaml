description: An ordinary answer leads to the next question.
scenario: Should I open a second shop?
expect: {behaviour: continue, status: investigating}
turns:
  - ask: When does the lease start?
  - say: It starts on the first of June.
    expect:
      behaviour: continue
      rule: default
      not: {route: none, question: lease start}
