import pytest

from engine.sentences import cut_after_sentence, ends_a_sentence


@pytest.mark.parametrize(
    "first",
    [
        "The roof is sound.",
        "Is it sound?",
        "No.",
        "She said “it is sound.”",
        "It is sound (so far.)",
        "It is sound, says Dr. Shah, unless it rains.",
        "It is sound, says Mrs. Shah, unless it rains.",
        "It costs approx. £900, at No. 5, incl. tax.",
    ],
)
def test_a_sentence_is_cut_at_its_end_and_no_sooner(first):
    assert cut_after_sentence(f"{first}\n The rent is due.") == (first, "The rent is due.")
    assert ends_a_sentence(f"{first} ")


@pytest.mark.parametrize("text", ["", "The roof is sound", "It is sound. So says Dr."])
def test_words_that_stop_short_end_no_sentence(text):
    assert not ends_a_sentence(text)
