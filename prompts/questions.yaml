# The question library. `text` is asked as it stands when no model words it; `plain` is the second try;
# `job` tells a small model what to ask, and `stem` begins its question; `help` answers "how would I find that out?".
# Almost anything could pass for an answer to a `broad` question, so only a reply to it counts as one.
# Beside a guide from situations/, only a plan's `beside_a_guide` angles are asked.
# An opening can answer only those marked `in_openings`: any sum in it would otherwise pass for the cost.
plans:
  decision:
    core: [why_now, options, matters, cost, key_fact, people, afford, risk, limit, deadline, third_option]
    further: [leaning, unknown, fallback, reversible, waiting, base_rate, pre_mortem]
    beside_a_guide: [matters, options, limit, deadline, third_option, leaning]
  diagnosis:
    core: [where, when, changed, baseline, suspects, elsewhere, tried, runway]
    further: [per_what, unchanged, rule_out, closest, small_test]
    beside_a_guide: [when, changed, suspects, tried]
  prioritisation:
    core: [most_pressing, pressing_facts, hard_dates, knock_on, can_wait, helpers, first_step]
    further: [people, afford, unknown, risk]
    beside_a_guide: [hard_dates, first_step]

angles:
  orient:
    topic: The situation
    broad: true
    text: What are you trying to decide, or to get to the bottom of?
    plain: What's on your mind, in a sentence or two?
    why: Everything else I ask depends on what the situation is.
    route: user
    help: Start with "Should I…" or "Why is…", and add whatever makes it hard. Rough is fine.

  why_now:
    topic: Why now
    broad: true
    text: What's making you consider this?
    plain: What's wrong with things as they are?
    why: Whatever set this off is usually the problem that a good choice has to fix.
    route: user
    help: Think back to the first day that this felt like a real question, and what happened that week.
    job: what has prompted this
    stem: What is making you
  key_fact:
    topic: The facts
    broad: true
    text: What hard facts do you have to go on so far?
    plain: What have you been able to check for yourself?
    why: One solid fact often does more for a decision than a lot of weighing up.
    route: evidence
    help: Ask whoever knows it first-hand, and get it in writing if you can.
    job: the key fact that an expert would need
  options:
    topic: Options
    in_openings: true
    only: few_options
    text: What options do you have, as you see it?
    plain: What's one thing you could do about it, even one that you don't like?
    why: A choice is much easier to judge next to its alternatives.
    route: user
    help: List the bold move, the smallest step, getting someone else to do it, and leaving things alone for now.
  third_option:
    topic: Options
    broad: true
    only: several_options
    text: Is there a middle way that you haven't put on the table?
    plain: If neither were possible, what would you do instead?
    why: Either-or choices often hide a third way, such as a trial, a delay or better terms.
    route: user
    help: Try a smaller version, a trial period, a later date, or asking the other side for different terms.
    job: a compromise
    stem: Is there a middle way between
  matters:
    topic: What matters
    broad: true
    text: What matters most to you in how this turns out?
    plain: Picture it having gone well, a year on. What's different?
    why: The options can only be weighed against what you want from them.
    route: user
    help: Imagine that a coin toss has decided it. Whatever you'd be sorry to lose is what matters.
    job: what matters to them
    stem: What matters most to you about
  cost:
    topic: Cost
    text: What would it cost you to go ahead, in money or time?
    plain: What's the biggest expense, even roughly?
    why: A real figure often settles what a vague worry can't.
    route: evidence
    help: Get a written quote or two, and add the running costs and the income or time that you'd give up.
    job: the money involved
    stem: How much would
  people:
    topic: Other people
    broad: true
    text: What does the person most affected by this want?
    plain: Has anyone else involved told you where they stand?
    why: A plan that rests on a guess about someone else tends to come apart late.
    route: evidence
    help: Ask them directly, before saying which way you lean, and note their words rather than your reading of them.
    job: what the other person in their story wants
    stem: What does
  risk:
    topic: Risk
    broad: true
    text: What's the worst that could realistically happen?
    plain: What could go wrong that you'd find hardest to recover from?
    why: A downside that you could recover from is a different thing from one that you couldn't.
    route: evidence
    help: Ask someone for whom a similar move went badly what happened, and what it took to recover.
    job: the risks
    stem: What is the worst that could happen if
  limit:
    topic: Limits
    broad: true
    text: What would rule an option out for you, however good it was otherwise?
    plain: Is there anything that you're not willing to give up?
    why: A hard limit removes options, where a preference only ranks them.
    route: user
    help: Take each thing that you want, and ask whether any price would make you give it up. If none would, it's a limit.
  deadline:
    topic: Timing
    in_openings: true
    text: When do you have to decide by?
    plain: Is there a date after which one of the options disappears?
    why: The time that you have sets how much is worth finding out first.
    route: evidence
    help: Check any offer, contract or notice period for a date, and ask whoever set it whether it can move.
  leaning:
    topic: Your lean
    broad: true
    text: Which way are you leaning, as of today?
    plain: If a coin had just decided it, which result would you be hoping for?
    why: A lean decides nothing, but it shows what is most worth checking.
    route: user
    help: Tell yourself that it's settled one way, then the other, and notice which is the relief.
  unknown:
    topic: The biggest gap
    broad: true
    text: What's the one thing that you'd most like to know before choosing?
    plain: If you could have one fact for free, which would you pick?
    why: That's usually the best place to spend the next hour.
    route: user
    help: Look for a fact where one answer would make you say yes, and the other no.
  afford:
    topic: Means
    text: How much could you afford to put into this?
    plain: How long could you manage if it paid nothing back?
    why: What you can absorb decides how much risk is reasonable.
    route: evidence
    help: Add up what you could reach within a month, and take off a few months of ordinary outgoings.
    job: what they can afford
    stem: How much could you afford to
  fallback:
    topic: Fallback
    broad: true
    text: What would you fall back on if it didn't work out?
    plain: If it fell through, what would you do the next day?
    why: A decent fallback makes a bold choice much less of a gamble.
    route: user
    help: Write down who you'd ring first, and what you would still have.
    job: their fallback
    stem: What would you do if
  reversible:
    topic: Reversibility
    text: How hard would it be to undo?
    plain: Could you go back to how things are now, if you had to?
    why: A choice that can be undone can be made sooner, on less evidence.
    route: evidence
    help: Look for notice periods, exit fees, and anything that can't be bought back.
    job: whether it can be undone
    stem: How hard would it be to go back if
  waiting:
    topic: Timing
    broad: true
    text: What would happen if you did nothing for now?
    plain: What would waiting cost you?
    why: Waiting is an option too, with its own price.
    route: evidence
    help: Note what would get worse, what would expire, and what you would have learned by then.
  base_rate:
    topic: How it usually goes
    text: How has this gone for other people in your position?
    plain: Do you know anyone who has faced the same choice?
    why: How it usually goes is a better first guess than how we hope it will.
    route: evidence
    help: Find two people who chose each way, and ask them what surprised them.
  pre_mortem:
    topic: Risk
    broad: true
    text: Suppose that it's a year on and you regret your choice. What went wrong?
    plain: What would you kick yourself for not having checked?
    why: Imagining the failure brings out risks that planning for success skips.
    route: user
    help: Write the story of the failure in three lines, quickly, and see what you put first.

  where:
    topic: Where it shows
    text: Where does the problem show up most?
    plain: Is it the same everywhere, or worse in one part?
    why: A problem that's confined to one part usually has its cause there.
    route: evidence
    help: Split your records by group, place or stage, and compare each with how it was before.
    job: which part or group is affected most
    stem: Which
  when:
    topic: When it began
    in_openings: true
    text: When did it start?
    plain: When were things last normal?
    why: Anything that came after the start can't be the cause.
    route: evidence
    help: Plot it week by week from dated records, since memory tends to move the start.
    job: when it started
    stem: When did
  changed:
    topic: What changed
    broad: true
    text: What changed just before it began?
    plain: Was anything new or different around then, however small?
    why: The cause is often a change that seemed unrelated at the time.
    route: evidence
    help: Go through your calendar, invoices and messages for the month before, and list everything new.
    job: what changed just before it began
    stem: What changed just before
  baseline:
    topic: Baseline
    text: How do the numbers compare with the same time last year?
    plain: What did normal look like, before this?
    why: A drop can come from an unusual comparison as easily as from a real change.
    route: evidence
    help: Compare the same months across several years, measured in the same way.
    job: how this compares with last year
    stem: How does
  suspects:
    topic: Explanations
    in_openings: true
    text: What explanations have come up so far?
    plain: What could produce this, even if it seems unlikely?
    why: Keeping several explanations in view stops the first one from winning by default.
    route: evidence
    help: Ask each person close to it separately, and write their theories down before discussing them.
  elsewhere:
    topic: Others
    text: Are others in your position seeing the same thing?
    plain: Have you heard how anyone comparable is getting on?
    why: If they are, the cause is probably outside. If they aren't, it's probably closer to home.
    route: evidence
    help: Ask a supplier, a trade body or a friendly peer, or look for published figures for the same period.
    job: whether others like them have the same problem
    stem: Are other
  tried:
    topic: What was tried
    broad: true
    text: What have you tried so far?
    plain: Has anything made it better or worse?
    why: A fix that did nothing is evidence against the explanation behind it.
    route: evidence
    help: List each change with its date, and check the figures just before and after it.
  runway:
    topic: Timing
    text: How long can you carry on like this?
    plain: At what point would you have to act, even without an answer?
    why: That sets how much checking you have time for.
    route: evidence
    help: Work out what it costs you each month, and set that against what you have in reserve.
  per_what:
    topic: Baseline
    broad: true
    text: Has the rate changed, or only the total?
    plain: Could it be that there's simply more, or less, going on overall?
    why: A total can move while nothing underneath it has changed.
    route: evidence
    help: Divide by whatever drives the total, such as customers, hours or units, for both periods.
  unchanged:
    topic: Where it shows
    broad: true
    text: What has stayed fine that you'd have expected to suffer too?
    plain: Which part is unaffected?
    why: A good explanation also has to account for what didn't go wrong.
    route: evidence
    help: Find the closest case that has no problem, and list how it differs.
  rule_out:
    topic: Explanations
    broad: true
    text: What would you expect to see if the leading explanation were wrong?
    plain: What could you check that would rule one explanation out?
    why: Ruling one out is usually quicker than proving one.
    route: evidence
    help: For each explanation, write down one thing that must be true if it's right, and check the cheapest.
  closest:
    topic: Other people
    broad: true
    text: What have the people closest to it noticed?
    plain: Who sees it first-hand every day?
    why: They often notice things that never reach the figures.
    route: evidence
    help: Ask them what has been different lately, without offering a theory of your own.
  small_test:
    topic: Next step
    broad: true
    text: What's one thing that you could change on its own, and measure?
    plain: Would you be willing to run a small trial?
    why: Changing one thing at a time is the surest way to find a cause.
    route: user
    help: Pick a change that's cheap to undo, try it on one part only, and fix the measure and the date beforehand.

  most_pressing:
    topic: What comes first
    broad: true
    text: Which of these gets worse fastest if it's left alone?
    plain: If you could only deal with one of them this week, which would it be?
    why: Taking one at a time is what makes the rest manageable.
    route: user
    help: Put anyone's health or safety first, then anything with a fixed date, then whatever the others depend on.
  pressing_facts:
    topic: What comes first
    broad: true
    text: What do you know about what's behind that one?
    plain: What have you seen for yourself, on the most pressing one?
    why: The right first step depends on what's really going on.
    route: evidence
    help: Note what you've seen yourself and when, then take that to whoever is qualified to judge it.
    job: the cause of the most urgent problem
    stem: What do you know about why
  hard_dates:
    topic: Timing
    in_openings: true
    text: Which of them has a fixed date attached?
    plain: Is anything due in the next few weeks?
    why: A fixed date gives you an order without any agonising.
    route: evidence
    help: Skim each letter or message only for its date. You don't have to deal with it yet.
  knock_on:
    topic: Other people
    broad: true
    text: What does the person most affected want to happen?
    plain: Has anyone else involved told you where they stand?
    why: You may be carrying a choice that's partly someone else's.
    route: evidence
    help: Ask them directly, before saying which way you lean.
    job: what the person they are most worried about wants
    stem: What does
  can_wait:
    topic: What can wait
    broad: true
    text: Which of them could safely wait a month?
    plain: Which one would matter least if you ignored it for now?
    why: Putting something down on purpose is different from neglecting it.
    route: user
    help: For each, ask what would really be worse in a month. If nothing would, it can wait.
  helpers:
    topic: Help
    text: Who could take one of these off your hands?
    plain: Has anyone offered to help?
    why: Not all of it has to be done by you.
    route: user
    help: Ask one person for one named job. That's easier to say yes to than a general plea.
  first_step:
    topic: Next step
    broad: true
    text: What's the smallest step that you could take on it this week?
    plain: What could you do about it in ten minutes?
    why: One step taken usually does more than a perfect order.
    route: user
    help: It's often a phone call, a booking, or reading one thing to the end.

  # Follow-ups, which the engine raises from the person's own words.
  condition:
    topic: Conditions
    text: You said {quote:.} What would it take to meet that condition?
    label: What would meet the condition in {quote}?
    plain: How likely is it that the condition in {quote} will be met?
    why: Your answer holds only if that does, so it's worth knowing what it hangs on.
    route: evidence
    help: Work out who controls the condition, and ask them for a yes, a no or a date.
  doubt_evidence:
    topic: Your doubts
    text: You said {quote:.} What do you know about that so far?
    label: "{quote}"
    plain: Who or what could settle {quote}?
    why: You raised it yourself, and it's the kind of thing that can be checked.
    route: evidence
    help: Ask who would know first-hand, or which document would show it, and go to that source.
  doubt_user:
    topic: Your doubts
    text: You said {quote:.} Where do you stand on that, as of today?
    label: "{quote}"
    plain: On {quote}, which way does your gut go?
    why: You raised it yourself, and only you can settle it.
    route: user
    help: Try living for a day as if the answer were yes, and a day as if it were no, and notice which is the relief.
  contradiction:
    topic: Things to square
    text: Earlier you said {quote}, and later {other:.} Which of the two holds?
    label: Which holds, {quote} or {other}?
    plain: I have both {quote} and {other:.} Which should I go by?
    why: They seem to pull against each other, and I won't drop either without your say.
    route: evidence
    help: Go back to wherever each came from. If both are true, say how they fit together.
  comparability:
    topic: Things to square
    text: Before I compare {quote} with {other}, are they measured in the same way, over the same period?
    label: Are {quote} and {other} measured alike?
    plain: Are {quote} and {other} like for like?
    why: Two figures can differ just because they cover different periods, units or groups.
    route: evidence
    help: For each figure, note its period, its unit and what it includes, then convert one to match the other.
  change_mind:
    topic: Your lean
    text: What would change your mind?
    plain: What would you have to learn to go the other way?
    why: If nothing would, you may have decided. If something would, that's the thing to check.
    route: user
    help: Imagine that you ended up choosing the other way, and ask what you must have found out.
  tipping_point:
    topic: Your lean
    text: You said {quote:.} What do you know about that so far?
    label: Has {quote} come about?
    plain: Who or what could settle {quote}?
    why: You said that this would change your mind, so it's the first thing to check.
    route: evidence
    help: Ask whoever would know first-hand, before you commit to anything.
  lean_now:
    topic: Your lean
    broad: true
    text: Where does that leave you?
    label: Where does {quote} leave you?
    plain: Now that you know {quote}, which way do you lean?
    why: You named this in advance as something that would change your mind.
    route: user
    help: Ask what you'd tell a friend who had set the same test, and had this result.
  file_differs:
    topic: Things to square
    text: I have {quote}, and also {other:.} Which of the two holds?
    label: Which holds, {quote} or {other}?
    plain: I have both {quote} and {other:.} Which should I go by?
    why: They seem to pull against each other, and a file can be wrong or out of date too.
    route: evidence
    help: Check the file's date, and ask whoever wrote it.

  # Blanks in the table.
  fit:
    topic: Weighing the options
    broad: true
    text: You said {quote:.} Does {option} fit with that?
    label: Does {option} fit with {quote}?
    plain: How does {option} do on {quote}?
    why: It's one of your own tests, and nothing that you've said shows how this option does on it.
    route: evidence
    help: Ask somebody who has already taken that option, or get it in writing from whoever is offering it.
  test_explanation:
    topic: Explanations
    broad: true
    text: One explanation was {quote:.} What have you seen that bears on it?
    label: What bears on {quote}?
    plain: What would you expect to see if {quote} were right?
    why: Nothing that you've said so far counts for or against it.
    route: evidence
    help: Write down one thing that must be true if it's right, and check that.

  # The decision record.
  reasons:
    topic: Your decision
    broad: true
    text: What are your main reasons?
    plain: What tipped it?
    why: Reasons are hard to remember truly once you know how it turned out.
    route: user
    help: Say what you'd tell a friend who asked why.
  accepted_risks:
    topic: Your decision
    broad: true
    text: What risks are you knowingly accepting?
    plain: What could go wrong that you've decided to live with?
    why: A risk that you took with open eyes isn't a mistake if it comes about.
    route: user
    help: Look at what is still a guess, or still to find out.
  how_sure:
    topic: Your decision
    broad: true
    text: How sure are you, in your own words?
    plain: Is it a close call, or a clear one?
    why: Looking back, it's easy to think that you knew all along.
    route: user
    help: Ask how surprised you'd be if it turned out to be the wrong call.
  review_date:
    topic: Your decision
    broad: true
    text: When would you like to look back at how it went?
    plain: When will you be able to tell how it's going?
    why: I'll bring this record up when you come back. Unless you say, that's in thirty days.
    route: user
    help: Pick the first date by which you'll have real evidence, such as "in three months".
  outcome:
    topic: Your decision
    broad: true
    text: How has it gone?
    plain: What has happened since?
    why: Set beside what you believed then, it shows what was judgement and what was luck.
    route: user
    help: Start with what has surprised you.

  own_evidence:
    topic: Your questions
    text: ""
    plain: ""
    why: You raised it yourself, and it's the kind of thing that can be checked.
    route: evidence
    help: Ask who would know first-hand, or which document would show it, and go to that source.
  own_user:
    topic: Your questions
    text: ""
    plain: ""
    why: You raised it yourself, and only you can settle it.
    route: user
    help: Try each answer out loud, as if to a friend, and notice which one you want to argue with.
