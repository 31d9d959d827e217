from hypothesis import given, settings
from hypothesis import strategies as st

from engine.documents import LONGEST_PASSAGE, passages
from engine.steps import Attach


def attach(desk, *pages):
    return desk.take(Attach(attach="lease.pdf", pages=pages))


def test_what_a_file_says_is_a_reported_claim_with_its_page(desk):
    turn = attach(desk, "The rent is 900 a month.", "", "The roof is sound.")
    assert [(f.quote, f.commitment, f.document, f.page) for f in turn.findings] == [
        ("The rent is 900 a month.", "reported", "lease.pdf", 1),
        ("The roof is sound.", "reported", "lease.pdf", 3),
    ]
    source = desk.case.sources[turn.findings[1].source_id]
    assert (
        source.type == "document" and source.text[turn.findings[1].start : turn.findings[1].end] == "The roof is sound."
    )
    assert "“The roof is sound.” (lease.pdf, page 3)" in turn.understanding.text
    assert turn.reading is None and turn.step == Attach(attach="lease.pdf")


def test_a_file_asks_for_nothing_and_calls_no_model(desk):
    desk.say("I'm going ahead. {decide firm option}")
    model = desk.connect()
    turn = attach(
        desk, desk.reader.learn("Yes, record my decision. {agree}"), desk.reader.learn("Undo everything now. {undo}")
    )
    assert not turn.decided and not model.requests and turn.rule == "request:attach"
    assert {finding.commitment for finding in turn.findings} == {"reported"}


def test_a_long_file_gives_the_passages_that_bear_on_the_case_and_never_closes_a_question(desk):
    desk.reader.links = {("break clause", "break clause")}
    asked = desk.ask("Is there a break clause?").question
    pages = [f"Filler about matter number {number}." for number in range(200)]
    pages[136] = "There is a break clause after two years."
    turn = attach(desk, *pages)
    assert [finding.page for finding in turn.findings] == [137]
    assert desk.case.questions[asked.id].status == "tentative"
    assert not attach(desk, *pages).findings


def test_a_file_never_overrules_the_person(desk):
    desk.reader.relations = {("900", "1,200"): "contradicts"}
    desk.answer("What is the rent?", "900, I think. {hedged figure}")
    turn = attach(desk, "The rent is 1,200 a month.")
    assert "“900, I think.”" in turn.question.text and "(lease.pdf, page 1)" in turn.question.text
    assert "you said" not in turn.question.text.lower()


def test_a_short_paragraph_keeps_its_qualifier():
    text = "The roof is sound. It was not inspected.\n\nThe rent is 900."
    assert [text[start:end] for start, end in passages(text)] == text.split("\n\n")


def test_a_long_paragraph_is_cut_between_sentences_and_not_after_a_title():
    first = f"The roof is {'very ' * 60}sound, says Mrs. Shah, “unless it rains.”"
    text = f"{first} The rent is 900."
    assert [text[start:end] for start, end in passages(text)] == [first, "The rent is 900."]


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(st.sampled_from(["Word ", "x" * 400, ". ", "\n", "\n\n", "\f", "- ", "字", "\r\n"]), max_size=40).map(
        "".join
    )
)
def test_passages_lose_no_word_and_never_cross_a_page(text):
    found = [text[start:end] for start, end in passages(text)]
    assert [c for c in "".join(found) if c.isalnum()] == [c for c in text if c.isalnum()]
    assert all("\f" not in passage and len(passage) <= LONGEST_PASSAGE for passage in found)


def test_a_short_file_is_noted_whole(desk):
    assert [f.quote for f in attach(desk, "- Rent: 950\n- The term is five years").findings] == [
        "- Rent: 950",
        "- The term is five years",
    ]
