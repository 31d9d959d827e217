import asyncio
import html
import re

import pytest
from markdown_it import MarkdownIt

from engine.steps import Attach

AWKWARD = (
    "<script>x</script> <img src=x> *a* _b_ `c` ![d](http://e.example) | f # g ~~h~~ &amp; \\ 5*3*2 $i$ j@k.example"
)


def export(desk, format):
    return asyncio.run(desk.service.export("me", desk.case_id, format))


def shown(desk, format):
    """The elements, and the words that a reader sees."""
    text = export(desk, format)
    page = MarkdownIt().enable(["table", "strikethrough"]).render(text) if format == "md" else text.split("<body>")[1]
    words = html.unescape(re.sub(r"<[^>]+>", " ", page)).replace("•", " ")
    return set(re.findall(r"<(\w+)", page)), " ".join(words.split())


def test_both_forms_say_the_same_with_hedges_and_sources(rich):
    words = shown(rich, "md")[1]
    assert words == shown(rich, "html")[1]
    for expected in (
        "Decided on 4 January 2027: “I'm taking the offer.”",
        "Risk accepted: “It could fold within two years.” (a guess)",
        "What would change it “A counter-offer with a promotion.”",
        "(hard limit) Against: “I think they often work till seven, but I'm not sure.” (a guess)",
        "Said firmly How long would your savings last? “Six months.” Guesses",
        "a week's notice.” (offer letter.pdf, page 2)",
        "shrink next year.” (someone else's word)",
        "How long will their funding last? (plan: “I'll ask the founder.”; by 8 January 2027)",
    ):
        assert expected in words
    assert not any(gone in words for gone in ("Four months", "biscuits", "Left out"))


def test_a_lean_is_not_a_decision_and_what_is_set_aside_is_absent(desk):
    desk.say("My affair is a secret. {firm fact}")
    desk.do("not_relevant")
    desk.say("I'm leaning to a move. {lean hedged option}")
    words = shown(desk, "md")[1]
    assert "Leaning, not decided: “I'm leaning to a move.”" in words and "secret" not in words


def test_a_sentence_is_put_together_again_but_never_round_what_was_set_aside(blank):
    blank.start("We may move, {firm choice} or stay, {firm option} but I worry. {firm fact}")
    said = blank.say("It is dry, {firm fact off} I drink, {firm fact off} and it is cheap. {firm fact off}")
    blank.do("not_relevant", said.findings[1].id)
    blank.answer("Would staff stay?", "Half might go, but I have not asked. {unsure fact}")
    words = shown(blank, "md")[1]
    assert "The situation “We may move, or stay, but I worry.” Where" in words and "drink" not in words
    assert "“Half might go, but I have not asked.” (not known)" in words


def test_both_sides_of_a_conflict_are_shown_as_one(desk):
    desk.reader.relations = {("900", "1,200"): "contradicts"}
    desk.say("The rent is 900. {firm figure}")
    desk.say("The rent is 1,200. {firm figure}")
    words = shown(desk, "md")[1]
    assert re.search("In conflict .*900.*1,200", words) and "Said firmly" not in words


def test_a_puzzle_sets_its_explanations_against_the_evidence(blank):
    blank.reader.relations = {("roadworks", "other shops"): "weakens"}
    blank.start("Takings fell. {firm choice} Maybe the roadworks. {hedged cause}", "diagnosis")
    blank.say("The other shops are up. {firm fact}")
    assert "Evidence “Maybe the roadworks.” (a guess) “The other shops are up.” Against" in shown(blank, "html")[1]


@pytest.mark.parametrize("format", ["md", "html"])
def test_people_s_words_stay_text_everywhere(desk, format):
    [claim] = desk.take(Attach(attach="*a*<b>|.txt", pages=[f"{AWKWARD}\x1b\u202e"])).findings
    desk.do("place", claim.id, option="o1", side="favours")
    desk.answer(f"1. {AWKWARD}", "Yes. {firm fact}")
    asyncio.run(desk.service.rename("me", desk.case_id, AWKWARD[:60]))
    elements, words = shown(desk, format)
    assert not elements & {"script", "img", "a", "code", "s", "b", "ol"}
    assert words.startswith(AWKWARD[:60]) and f"“{AWKWARD}” (*a*<b>|.txt, page 1)" in words
    assert f"1. {AWKWARD} “Yes.”" in words


def test_a_huge_case_counts_what_it_left_out_and_cuts_no_quotation(desk):
    desk.say(f"We can afford it, {'and much more besides, ' * 300}or so I hope. {{hedged fact off}}")
    for batch in range(12):
        desk.say(" ".join(f"Fact {batch}-{number}. {{firm fact off}}" for number in range(10)))
    desk.say("Perhaps it floods. {hedged fact off}")
    words = shown(desk, "md")[1]
    assert f"Left out to fit one page: {120 - words.count('“Fact')} under “Said firmly”; 1 under “Guesses" in words
    assert "“Perhaps it floods.” (a guess)" in words and "afford" not in words
