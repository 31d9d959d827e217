scenario: Should we change our son's school or keep him there?
turns:
  - say: A place came up at the village school.
  - say: I want him to feel safe.
  - say: The drive is ten minutes longer.
  - say: He is excited about the new school.
  - say: He could lose touch with his friends.
  - say: The place is held until Easter.
