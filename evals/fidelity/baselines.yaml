# What both baselines are told. The examples are model-written, and are in no split of the reader's data.
labels: |
  firm: they assert it as their own knowledge or wish. Approximate figures and indirect but clear answers are firm.
  conditional: it holds only if, unless or except when something else does.
  hedged: a guess, an impression, an assumption or a shaky memory.
  reported: it rests on what somebody else said.
  relative: they rank one thing against another, when asked for something absolute.
  unsure: they take no position: they don't know, haven't checked or can't decide.
  elsewhere: what they say does not answer the question that was asked.
prompted: >-
  You label how committed a person is to their answer. Read the question and the whole answer, then reply in JSON with
  the one label that fits best. The labels are:
extraction: >-
  Extract the person's reply from the text after "Answer:". Use its exact words, with any hedge, condition or source,
  and do not paraphrase. Give it the one commitment that fits best. The commitments are:
examples:
  - question: How many people would come to the evening class?
    answer: Twelve or so, I'd imagine, but I haven't counted.
    commitment: hedged
  - question: When does the lease on the workshop end?
    answer: The workshop gets very cold in winter.
    commitment: elsewhere
  - question: What do you pay for storage?
    answer: About 300 a month. It's on every invoice.
    commitment: firm
  - question: Is the boiler in good condition?
    answer: The seller told us it was serviced last spring.
    commitment: reported
  - question: Would the bank extend the loan?
    answer: No idea, I've never asked them.
    commitment: unsure
  - question: Would you work weekends?
    answer: Yes, as long as I get Mondays off.
    commitment: conditional
  - question: Is a garden essential, or could you do without one?
    answer: It matters more to me than a spare room does.
    commitment: relative
