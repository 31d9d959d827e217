description: With no situation yet, it asks for one.
scenario: Hello.
expect: {behaviour: clarify, rule: no_single_situation, findings: 0}
turns:
  - say: Should I sell my car?
    expect: {behaviour: continue, findings: sell my car}
