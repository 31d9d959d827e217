"""A strong model's recorded replies, through the real service and reader."""

import asyncio
import json

import pytest

from agent.reader.reader import MODEL, load_parts
from agent.service import Conversations
from agent.settings import load_settings
from engine.suggestion import Prose, Suggestion
from evals.fidelity.faithful import Replay, load
from evals.fidelity.recorded import Pointer
from tests.desk import candidate, label, prose, suggestion
from tests.mock_server import MockProvider

PURPOSES = {"spans": "interpret", "revisions": "reconsider", "sentences": "understanding"}


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """The dev conversations over HTTP, and the body of each request."""
    played = Replay()

    def answer(body):
        fields = body["response_format"]["json_schema"]["schema"]["properties"]
        return played.answer(next(PURPOSES[key] for key in PURPOSES if key in fields), body["messages"][-1]["content"])

    async def play(url):
        database = f"sqlite:///{tmp_path_factory.mktemp('strong') / 'cases.db'}"
        service = Conversations.open(load_settings(model="openai:m", model_url=f"{url}/v1", database_url=database))
        try:
            for conversation in load("dev"):
                await played.play(service, conversation)
        finally:
            await service.aclose()

    with MockProvider(answer) as server:
        asyncio.run(play(server.url))
    return played, [request.body for request in server.requests]


def test_no_turn_fails_and_at_most_one_call_comes_before_a_reply(replayed):
    played, bodies = replayed
    assert len(played.records) == sum(len(conversation.exchanges) for conversation in load("dev")) > 25
    for record in played.records:
        assert record.error is None
        assert record.calls.model - record.checkpoint - bool(record.episode_id) in (0, 1)
    assert sum(record.calls.model for record in played.records) == len(bodies) >= len(played.records)


def test_nine_operations_in_ten_survive_the_guards(replayed):
    operations = replayed[0].operations
    assert operations.offered > 100
    assert operations.kept >= 0.9 * operations.offered


def test_every_prompt_fits_in_4000_tokens_with_its_schema(replayed):
    # The reader's word pieces split JSON more finely than a provider's tokeniser does, so this errs high.
    vocabulary, _, _ = load_parts(MODEL)
    for body in replayed[1]:
        parts = [message["content"] for message in body["messages"]] + [json.dumps(body["response_format"])]
        assert 200 < len(vocabulary.ids(" ".join(parts))) <= 4000


def test_a_reply_follows_its_words_when_a_message_is_cut_differently():
    then = {"s1": "Ten.", "s2": "A guess.", "s3": "We could sell, and soon.", "q4": "How many?"}
    now = {"s1": "Ten. A guess.", "s2": "We could sell,", "s3": "and soon.", "q7": "How many?"}
    reply = suggestion(
        spans=[label(1, "firm", "q4"), label(2, "hedged"), label(3, "firm")],
        options=[{"span": 3, "words": "sell"}],
        links=[{"source": "s2", "kind": "weakens", "target": "s1"}],
        questions=[candidate("To whom?", "s3")],
    )
    moved = Pointer(then, now).suggestion(Suggestion.model_validate(reply))
    assert [(s.span, s.commitment, s.answers) for s in moved.spans] == [
        (1, "hedged", ("q7",)),
        (2, "firm", ()),
        (3, "firm", ()),
    ]
    assert (moved.options[0].span, moved.questions[0].about, moved.links) == (2, "s2", ())


def test_a_sentence_cites_the_same_words_under_their_new_ids():
    pointer = Pointer({"f1": "Ten. It leaks.", "f2": "Gone."}, {"f3": "Ten.", "f4": "It leaks."})
    moved = pointer.prose(Prose.model_validate(prose(("Ten leak.", "f1"), ("It has gone.", "f2"))))
    assert [sorted(sentence.cites) for sentence in moved.sentences] == [["f3", "f4"]]
