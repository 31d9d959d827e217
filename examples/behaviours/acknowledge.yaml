description: Something that matters is acknowledged, and the next question waits on a button.
scenario: Should I take the job at the startup?
turns:
  - ask: When would you start?
  - say: I would start on the first of June.
  - ask: What do you want most from a job?
  - say: I want to be home by six every evening.
    expect: {behaviour: acknowledge, reply: home by six}
  - do: next
    expect: {behaviour: continue}
