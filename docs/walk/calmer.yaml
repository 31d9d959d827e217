# The same policy, but it acknowledges only what bears on the choice.
name: calmer
assessment: history
rules:
  - name: too_much
    behaviour: pause
    when: {health: [user_overloaded]}
  - name: heard_you
    behaviour: acknowledge
    when: {changes: [criterion, option]}
  - name: default
    behaviour: continue
