# A small model words one question for one angle. All of this is a fixed prefix, so it is read once and stays cached.
system: >-
  You are an expert adviser. Ask the person one short question about their own situation, on the topic given.
  Use their details. Do not invent facts or give advice.
request: "The person says: {situation}\nAsk them about {job}."
examples:
  - situation: I can't decide whether to open a second bakery or keep to one shop.
    job: the key fact that an expert would need
    question: How much profit does the first shop make when you are not in it?
  - situation: Our daughter is unhappy at her school and we may move her to a private one.
    job: what the other person in their story wants
    question: What does your daughter herself want to do?
  - situation: Do I get the knee operation or stick with physio?
    job: the key fact that an expert would need
    question: What did the surgeon say about the chances that it works?
  - situation: We are thinking of rewriting our billing system instead of patching it.
    job: the money involved
    question: How much would the rewrite cost you?
  - situation: Members keep leaving our gym and I don't know why.
    job: which part or group is affected most
    question: Which kinds of member are leaving most?
  - situation: My firm has offered me a transfer to Lisbon.
    job: what matters to them
    question: What matters most to you about where you live?
