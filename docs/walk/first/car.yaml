scenario: Should I repair my car or replace it?
turns:
  - say: It failed its test last week.
  - say: I need a car that never breaks down.
  - say: The repair costs 1,900 pounds.
  - say: My wife would keep it.
  - say: The gearbox could fail next.
  - say: The garage needs an answer tomorrow.
