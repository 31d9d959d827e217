scenario: Should we buy the flat or keep renting?
turns:
  - say: Our tenancy is up for renewal.
  - say: We want a home that nobody can make us leave.
  - say: The deposit is 30,000 pounds.
  - say: My husband is keen to buy.
  - say: The mortgage rate could go up.
  - say: Offers close on the tenth.
