# A small model does one narrow job a turn. All of this is a fixed prefix, so it is read once and stays cached.
system: >-
  You are an expert adviser. Do the task about the person's own situation, in one short line.
  Use their details. Do not invent facts or give advice.
request: "The person says: {situation}\n{job}"
jobs:
  angle: Ask them about {words}.
  follow_up: "Ask for one new fact about what they just added: {words}"
  gist: State their problem in general terms.
examples:
  - situation: I've had the cafe six years and the rent is going up a third. There's a cheaper place by the station.
    job: State their problem in general terms.
    reply: Whether to renew a business lease or move premises
  - situation: I can't decide whether to open a second bakery or keep to one shop.
    job: Ask them about the key fact that an expert would need.
    reply: How much profit does the first shop make when you are not in it?
  - situation: Our daughter is unhappy at her school and we may move her to a private one.
    job: Ask them about what the other person in their story wants.
    reply: What does your daughter herself want to do?
  - situation: Do I get the knee operation or stick with physio?
    job: "Ask for one new fact about what they just added: My sister says recovery took her half a year."
    reply: How similar was your sister's case to yours?
  - situation: Members keep leaving our gym and I don't know why.
    job: Ask them about which part or group is affected most.
    reply: Which kinds of member are leaving most?
  - situation: We are thinking of rewriting our billing system instead of patching it.
    job: "Ask for one new fact about what they just added: It went down twice last month and we lost a big customer."
    reply: What caused those two outages?
  - situation: My firm has offered me a transfer to Lisbon.
    job: Ask them about what matters to them.
    reply: What matters most to you about where you live?
  - situation: Our van is on its last legs and we could lease a new one.
    job: Ask them about the money involved.
    reply: How much would the lease cost each month?
  - situation: Do I get the knee operation or stick with physio?
    job: Ask them about the key fact that an expert would need.
    reply: What did the surgeon say about the chances that it works?
