scenario: Should we open a second cafe or extend this one?
turns:
  - say: The shop next door closed last month.
  - say: We need to stay out of debt.
  - say: Probably 50k.
  - say: My business partner is nervous about it.
  - say: We could have empty tables all winter.
  - say: The agent wants an answer by May.
