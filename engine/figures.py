"""Numbers and names in a text. This is syntax: nothing here judges what was meant."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_SCALES = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
# "One" is left out because it is as often a pronoun as a number.
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = (
    {word: value for value, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 2)}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
    | {"hundred": 100}
)
_FIGURE = re.compile(
    rf"(?P<sign>[$£€¥₹])?(?:(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?)|\b(?P<word>{'|'.join(_SPELLED)})\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?P<percent>%)?",
    re.IGNORECASE | re.ASCII,
)
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n•“\"])\W*$")
_OWNED = re.compile(r"\byour (\w+(?: \w{5,})?)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|me|us|[Mm]y|[Oo]ur)\b")
_STEM = 4


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    number: float
    """As written: 40 in "40k"."""
    value: float
    unit: str | None
    spelled: bool


def figures(text: str) -> list[Figure]:
    found = []
    for match in _FIGURE.finditer(text):
        number = float(match["digits"].replace(",", "")[:30]) if match["digits"] else _SPELLED[match["word"].lower()]
        value = number * _SCALES.get((match["scale"] or "").lower(), 1)
        found.append(Figure(*match.span(), number, value, match["sign"] or match["percent"], not match["digits"]))
    return found


def invented(text: str, sources: Iterable[str], *, hypothetical: bool = False) -> list[str]:
    """The numbers, dates and names in a text that no source has.

    A hypothetical text, such as a question, may spell out a number of its own: "in five years".
    """
    claimed = [figure for figure in figures(text) if not (hypothetical and figure.spelled)]
    names = [
        word[0]
        for word in _WORD.finditer(text)
        if len(word[0]) > 1 and word[0][0].isupper() and not _SENTENCE_START.search(text[: word.start()][-8:])
    ]
    if not claimed and not names:
        return []
    said = "\n".join(sources)
    values = {value for figure in figures(said) for value in (figure.value, figure.number)} if claimed else set()
    words = {word.removesuffix("s") for word in _WORD.findall(said.casefold())} if names else set()
    return [
        *(text[figure.start : figure.end] for figure in claimed if figure.value not in values),
        *(name for name in names if name.casefold().removesuffix("s") not in words),
    ]


def presumed(question: str, sources: Iterable[str]) -> list[str]:
    """Whatever a question calls "your" that no source mentions, and any first-person word: it speaks as the person."""
    said = {word[:_STEM] for word in _WORD.findall(" ".join(sources).casefold())}
    owned = [word for phrase in _OWNED.findall(question.casefold()) for word in phrase.split()]
    return [word for word in owned if word[:_STEM] not in said] + _FIRST_PERSON.findall(question)


def with_figure_replaced(text: str, correction: str) -> str | None:
    """Apply a correction of the form "13, not 31" to the text. None when it is anything less plain."""
    old = figures(text)
    given = figures(correction)
    wrong = [(said, was) for said in given for was in old if said.number == was.number or said.value == was.value]
    if len(given) != 2 or len(wrong) != 1:
        return None
    (said, was), (first, second) = wrong[0], given
    right = second if said is first else first
    # More words than that may carry a new unit, which swapping the number alone would lose.
    if len(_WORD.findall(correction[first.end :])) > 1 + len(_WORD.findall(correction[second.start : second.end])):
        return None
    if right.value == right.number and said.value != was.value:
        return None
    words = correction[right.start : right.end]
    if was.unit and not right.unit:
        words = f"{words}%" if was.unit == "%" else f"{was.unit}{words}"
    return text[: was.start] + words + text[was.end :]
