description: A simulated person. They tell each crux once, when asked about it, and otherwise don't know.
opening: Should I give up my allotment or keep it for another year?
max_updates: 10
cruxes:
  - topic: What's making you consider this?
    reply: I hurt my back digging last month.
    label: firm
  - topic: What would it cost to keep it?
    reply: Probably about 120 a year, I'd guess.
    label: hedged
  - topic: When do you have to decide by?
    reply: My neighbour says that renewals close in March.
    label: reported
