# A small model words one question for one angle. All of this is a fixed prefix, so it is read once and stays cached.
system: >-
  You are a wise adviser. Ask the person one short question about their own situation, on the topic given.
  Use the details that they gave. Do not invent facts or give advice.
request: "Situation: {situation}\nAsk about: {job}"
examples:
  - situation: I can't decide whether to open a second bakery or keep to one shop.
    job: what has prompted this
    question: What is making you think about a second bakery now?
  - situation: Our daughter is unhappy at her school and we may move her to a private one.
    job: what the other person most affected wants
    question: What does your daughter herself want to do?
  - situation: Do I get the knee operation or stick with physio?
    job: the biggest thing that could go wrong
    question: What are the chances that the operation leaves your knee worse?
  - situation: We are thinking of rewriting our billing system instead of patching it.
    job: how much it would cost
    question: How much would the rewrite cost you in money and time?
  - situation: Members keep leaving our gym and I don't know why.
    job: which part or group is affected most
    question: Which kinds of member are leaving most?
  - situation: My firm has offered me a transfer to Lisbon.
    job: what they would not be willing to accept
    question: What would you not be willing to give up for the move to Lisbon?
