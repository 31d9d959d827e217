import pytest

from engine.figures import invented, refigured, swapped


@pytest.mark.parametrize(
    ("text", "source", "missing"),
    [
        ("That is £40,000.", "about 40k", []),
        ("You have 12 staff.", "Twelve of us.", []),
        ("You have fourteen staff.", "Twelve of us.", ["fourteen"]),
        ("It opens in June.", "It opens in may", ["June"]),
        ("So I'd ask Mum. She knows.", "my mum's house", []),
        ("Priya agreed. Good.", "she agreed", ["Priya"]),
        ("You said “it's fine.” and “all signed”", "Well, it’s fine I guess", ["all signed"]),
        ("A rise of 3.5%.", "up 35", ["3.5%"]),
    ],
)
def test_numbers_and_names_must_come_from_the_source(text, source, missing):
    assert invented(text, [source], lambda word: word != "priya") == missing


@pytest.mark.parametrize(
    ("text", "correction", "result"),
    [
        ("We have 31 staff.", "sorry, 13 not 31", "We have 13 staff."),
        ("We have 40 staff.", "that's wrong, it's 14 not 40", "We have 14 staff."),
        ("It costs £900 a month", "not 900, 950", "It costs £950 a month"),
        ("Down 31% this year", "13 not 31", "Down 13% this year"),
        ("We redesigned it in May", "actually it was April not May", "We redesigned it in April"),
        ("We redesigned it in May", "it was 12 not May", None),
        ("It takes 31 days.", "13 weeks, not 31 days", None),
        ("It costs 31k", "13 not 31", None),
        ("31 here and 31 there", "13 not 31", None),
    ],
)
def test_a_figure_is_swapped_only_when_nothing_else_can_have_changed(text, correction, result):
    assert swapped(text, correction) == result


@pytest.mark.parametrize(
    ("text", "correction", "result"),
    [
        ("Mum is 82 now.", "I got her age wrong. She's 84.", "Mum is 84 now."),
        ("It takes 31 days.", "Sorry, 13 weeks.", None),
        ("From 2 to 5.", "Sorry, 6.", None),
    ],
)
def test_a_lone_figure_replaces_a_lone_figure(text, correction, result):
    assert refigured(text, correction) == result
