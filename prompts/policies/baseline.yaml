# The reference rule set, kept for comparison. It judges one snapshot of the graph, and ignores history.
name: baseline
assessment: snapshot
rules:
  - name: healthy_with_progress
    behaviour: acknowledge
    when: {health: [healthy], resolved: {at_least: 1}}
    unless: {phase: [concluding, synthesising], progress: [stalled], health: [user_overloaded]}
  - name: too_broad
    behaviour: clarify
    when: {health: [too_broad]}
  - name: orienting
    behaviour: clarify
    when: {phase: [orienting], observations: {at_most: 2}}
  - name: nearly_done
    behaviour: summarise
    when: {phase: [synthesising, concluding]}
  - name: summary_due
    behaviour: summarise
    when: {turns_since_summary: {at_least: 3}}
  - name: stalled_focus
    behaviour: pause
    when: {phase: [focusing], progress: [stalled]}
  - name: default
    behaviour: continue
