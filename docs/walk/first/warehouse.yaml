scenario: Should we move the warehouse or renew the lease?
turns:
  - say: The landlord raised the rent last month.
  - say: We want lower running costs.
  - say: About 40k, at a guess.
  - say: The warehouse manager is against moving.
  - say: We could lose two drivers.
  - say: The lease ends in June.
