# The first rule that matches chooses the behaviour. Copy this file, edit it, and pass its path to --policy.
name: default
assessment: history
rules:
  - name: said_it_is_too_much
    behaviour: pause
    when: {move: [overloaded]}
  - name: asked_where_we_are
    behaviour: summarise
    when: {move: [ask_summary]}
  - name: no_single_situation
    behaviour: clarify
    when: {phase: [orienting]}
  - name: statements_to_square
    behaviour: clarify
    when: {changes: [contradiction, comparability]}
  - name: end_of_questions
    behaviour: summarise
    when: {just_ended: true}
  - name: run_of_dont_knows
    behaviour: pause
    when: {health: [user_overloaded]}
  - name: going_in_circles
    behaviour: summarise
    when: {progress: [looping]}
  - name: doubts_piling_up
    behaviour: pause
    when: {progress: [spiralling]}
  - name: a_new_option
    behaviour: acknowledge
    when: {changes: [option], turns_since_acknowledge: {at_least: 1}}
    unless: {last_behaviour: [acknowledge], changes: [lean, doubt, condition]}
  - name: one_detail_missing
    behaviour: clarify
    when: {changes: [unanswered, condition]}
  - name: something_that_matters
    behaviour: acknowledge
    when:
      changes: [criterion, explanation, claim_moved, weighed, firmed_up]
      turns_since_acknowledge: {at_least: 1}
    unless: {last_behaviour: [acknowledge], changes: [lean, tipping_point, doubt]}
  - name: news_after_the_end
    behaviour: acknowledge
    when: {changes: [evidence], status: [resolution_achieved, evidence_limit_reached]}
    unless: {last_behaviour: [acknowledge]}
  - name: long_since_a_summary
    behaviour: summarise
    when: {turns_since_summary: {at_least: 7}, changes: [answered, tentative, to_find_out]}
    unless: {changes: [lean, tipping_point, doubt]}
  - name: default
    behaviour: continue
