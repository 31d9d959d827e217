# yaml-language-server: $schema=../docs/script.schema.json
scenario: We may move the warehouse to cut costs.
max_updates: 10
turns:
  - ask: Is next-day delivery a hard limit, or could you trade it?
  - say: Speed counts for more with me than price.
    expect: {commitment: relative, question_status: open, behaviour: clarify}
  - do: done
    expect: {question_status: parked, calls: {at_most: 2}}
