scenario: Should I do the nursing degree or stay in my job?
turns:
  - say: The college offered me a place.
  - say: I want work that helps people.
  - say: It takes three years.
  - say: My mother thinks it is a good idea.
  - say: I could run out of savings.
  - say: Enrolment closes in August.
