scenario: Should I take the job in Leeds or stay in London?
turns:
  - say: They made me an offer on Monday.
  - say: I want more time with my children.
  - say: The move would cost 6,000 pounds.
  - say: My partner is happy with either.
  - say: I could fail the probation.
  - say: I have to answer by Friday.
