# What the agent says in its own voice. Where a phrase has several wordings, turns take them in rotation.
welcome:
  - I help you think a hard decision through, one question at a time.
  - There's no need to have it straight first.
opened_decision: ["Let's work through it, one question at a time."]
opened_diagnosis: ["Let's pin down what's happening before settling on why."]
opened_prioritisation: ["That's a lot to carry at once, so let's take one thing at a time."]
opened_None: [""]

heard_firm: ["Got it.", "That's clear.", "Understood.", "", "Thanks, that helps."]
heard_conditional: ["So that depends on something else.", "I've kept the condition with that."]
heard_hedged: ["I'll hold that as a best guess.", "I'll treat that as a guess rather than a fact.", "I'll pencil that in."]
heard_reported:
  - I've noted that as their word, not as something confirmed.
  - That's second-hand, so I'll hold it loosely.
heard_relative: ["I've noted that as a ranking, and nothing firmer."]
heard_unsure: ["That's fine, we can leave it open.", "No need to force an answer."]
heard_to_find_out:
  - That's one to find out, then.
  - Fair enough. I've put it on the list to check.
  - It's useful to know that's a gap.
heard_aside: ["I've noted that.", "I'll keep that in view."]
heard_doubt: ["That doubt deserves a look of its own.", "I've added that as an open question."]
heard_lean: ["I've noted that as a lean, not a decision."]

missed_elsewhere: ["I've noted that, and I'd still like to come back to my question.", "That's worth having. Let me ask my question another way."]
missed_relative: ["That tells me which counts for more, but not where the line is."]
missed_unsure: ["That's a hard one to answer cold.", "Let me come at it from another side.", "Try it this way."]
on_a_doubt: ["On {doubt}:"]
on_its_own: ["Taking it on its own: {question}"]
again: ["Even a rough answer would help: {question}", "Just as far as you can say: {question}"]
long_condition: ["What you just said depends on something else. What would it take to meet that condition?"]
skipped: ["We can come back to that one.", "Let's try something else."]

what_you_said: [what you said]
changed_supports: ["That counts in favour of one explanation: {quote}"]
changed_weakens: ["That counts against one explanation: {quote}"]
changed_guess: ["That backs up something that was uncertain until now: {quote}"]
changed_firmed_up: ["That was uncertain before, and now we can build on it: {quote}"]
changed_explanation: ["That narrows down what could be behind it: {quote}"]
changed_settled: ["That settles an open question: {question}."]
changed_option: ["That puts another option on the table: {quote}"]
changed_want:
  - "That gives us something to judge the options by: {quote}"
  - "So any good choice has to answer to this: {quote}"
changed_noted: ["That adds to the picture: {quote} ({firmness})."]

way_on: ["Say “ok” when you want the next question.", "There's a next question ready. Say “ok” to take it."]
way_on_paused: ["There's no hurry, and everything is saved. Say “ok” whenever you want to go on."]
way_on_further: ["If you've made up your mind, tell me. Or say “ok” and we'll look at a few more angles."]
way_on_ended: ["Tell me when you find something out or make up your mind, or say “ok” to see what it all comes to."]
way_on_decided: ["If anything changes, tell me and we'll look again."]

pause_overloaded: ["Let's stop there for a moment. You don't have to settle any of this now."]
pause_unsure:
  - That's a few in a row that you can't answer yet, which is useful in itself. Some of this needs finding out rather than more thinking.
  - Let's leave the questions for a moment. When this much is unknown, asking someone who does know will get you further than I can.
  - Those are real gaps, and I've kept a list of them. This could be a good point to stop and look one or two up.
pause_doubts: ["The doubts are arriving faster than anyone could answer them. I have them all written down, so you can let go of them for a moment."]
pause_thinking: ["This may be a good moment to think over the ground that we've covered."]

summary_investigating: ["Here's where things stand."]
summary_resolution_achieved: ["You've answered every question that I had. Here's the whole picture."]
summary_evidence_limit_reached: ["That's as far as we can get on what you know today. Here's the picture, gaps included."]
summary_decided: ["Your decision is recorded. Here's what it rests on."]
summary_open: ["Still to cover: {topics}."]
summary_parked: ["Set aside, not answered: {topics}."]
nothing_yet: ["I have nothing noted yet."]

understanding_decision: ["You're thinking through this: {quote}"]
understanding_puzzle: ["You're trying to explain this: {quote}"]
understanding_options: ["The options that you've named are {options}."]
understanding_decided: ["You've decided: {quote}"]
understanding_lean: ["You have a lean, though not yet a decision: {quote}"]
understanding_conflict: ["These pull against each other:"]
understanding_explanations: ["These could explain it:"]
understanding_supports: ["For it: {evidence}"]
understanding_weakens: ["Against it: {evidence}"]
understanding_wants: ["What matters to you:"]
understanding_firm: ["You're sure of this much:"]
understanding_conditional: ["This holds only on a condition:"]
understanding_loose: ["This is less certain, so lean on it lightly:"]
understanding_unknown: ["And this isn't known yet:"]
understanding_agreed: ["You've also agreed that:"]
understanding_more: ["…and {count} more, from earlier."]
understanding_mostly_solid: ["Most of this rests on things that you're sure of."]
understanding_much_unchecked: ["A good deal of this is still unchecked, so finding out may do more than further thinking."]

crisis:
  - >-
    I'm really glad that you told me. This matters more than the decision, and it needs a person, now. If you or
    anyone else is in immediate danger, call your emergency number: 999 in the UK, 911 in the US and Canada, 112 in
    the EU. If you're thinking about ending your life, you can call Samaritans on 116 123 in the UK and Ireland, call
    or text 988 in the US and Canada, or find a local line at findahelpline.com. If you can, ask someone you trust to
    be with you. The rest can wait, and I'll be here when you want to come back to it.
chitchat: ["I'm here, and listening.", "Happy to keep going."]
why_in_general: ["I ask whatever seems most likely to change your choice, and I keep track of how sure you are of each answer."]
plainer: ["Let me put it more plainly."]
suggestion: ["A suggestion: {help}"]
help_limit: ["That's only general guidance, as I can't look things up."]

advice_lean: ["It's your call, but your own words lean one way: {quote}"]
advice_even: ["It's your call, and you haven't yet said anything that I can read as favouring one option."]
advice_wants: ["Whatever you choose has to answer to this:"]
advice_guesses: ["Be careful of resting it on these:"]
advice_check: ["The thing most worth settling first is {question}."]

decided: ["That sounds like a decision: {quote}"]
confirm: ["Shall I record that as your decision?"]
not_decided: ["All right, nothing is recorded as decided."]
correct_what: ["Sorry about that. What should it say?"]
correct_which: ["I've kept that, but I'm not sure what it replaces. Which earlier answer should I change?"]
corrected_proposition: ["{old} (corrected: {words})"]

own_question: ["I've added your question."]
own_question_twin: ["I've added your question. It looks like one that we already have, {question}, so you can merge the two."]
undone: ["I've undone the last turn."]
nothing_to_undo: ["There's nothing to undo yet."]
did_done_answered: ["That one is answered, so we'll move on."]
did_done_partly: ["I've parked that one, and kept what you said about it."]
did_done_empty: ["I've parked that one, unanswered. You can re-open it at any time."]
did_reopen: ["That question is open again."]
did_focus: [""]
did_merge: ["I've merged the two, and kept your wording."]
did_agree: ["Marked as agreed: {quote}"]
did_not_relevant: ["I've left this out of the reasoning, and you can restore it: {quote}"]
did_restore: ["This is back in: {quote}"]
did_correct: ["Corrected. I now have {quote} ({firmness}), and will work from that."]
cannot_done: ["There's no question to leave just now."]
cannot_reopen: ["There's no closed question to re-open."]
cannot_focus: ["I can't find that question."]
cannot_merge: ["There are no two questions to merge."]
cannot_agree: ["There's nothing noted to agree with."]
cannot_not_relevant: ["There's nothing noted to leave out."]
cannot_restore: ["Nothing has been left out."]
cannot_correct: ["There's nothing noted to correct."]
cannot_confirm: ["There's no decision waiting to be confirmed."]

button_further: [Look at more angles]
button_first_holds: [The earlier one holds]
button_second_holds: [The later one holds]
button_merge: [Merge the two questions]
button_confirm: ["Yes, record my decision"]
button_come_back: ["Come back to the decision, when you're ready"]
button_not_yet: [Not yet]
