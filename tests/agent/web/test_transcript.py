import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.web import transcript
from tests.desk import Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.start("Should we [move the warehouse] or [stay put]? {firm choice}")
    yield desk
    desk.service.store.database.close()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(string.punctuation + "ab1 \n\té").filter(str.strip))
def test_escaped_text_is_read_back_as_itself(text):
    _, inline, _ = MarkdownIt().parse(transcript.escape(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]


def test_a_reply_shows_what_was_noted_how_firmly_and_why_it_asks(desk):
    record = desk.say("Perhaps 5*3 vans. {hedged figure}")
    markdown = transcript.reply(record)
    assert "> - “Perhaps 5\\*3 vans\\.” `a guess`" in markdown
    question, why = transcript.escape(record.question.text), transcript.escape(record.question.why)
    assert markdown.endswith(f"### {question}\n\n**Why it matters** {why}")


def test_a_summarys_points_become_a_list(desk):
    desk.say("The rent is going up. {firm change}")
    record = desk.do("summarise")
    assert MarkdownIt().render(transcript.reply(record)).count("<li>") == record.reply.count("• ") > 0
