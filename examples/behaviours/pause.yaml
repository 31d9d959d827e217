description: Someone who has had enough is asked nothing.
scenario: Should I sell my car?
turns:
  - say: This is all too much, I feel overwhelmed.
    expect:
      move: overloaded
      behaviour: pause
      not: {reply: "?"}
