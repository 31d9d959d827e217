# A first attempt at a policy, which acknowledges everything that the person tells it.
name: eager
assessment: history
rules:
  - name: too_much
    behaviour: pause
    when: {health: [user_overloaded]}
  - name: heard_you
    behaviour: acknowledge
    when: {changes: [evidence]}
    unless: {changes: [situation]}
  - name: default
    behaviour: continue
