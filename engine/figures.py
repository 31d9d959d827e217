"""Numbers and names in a text. This is syntax: nothing here judges what was meant."""

import re
from collections.abc import Callable, Iterable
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
_OWNED = re.compile(r"\b(?:your|does the) (\w+(?: \w{5,})?)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|me|us|[Mm]y|[Oo]ur)\b")
_QUOTATION = re.compile(r'[“"]([^“”"]+)[”"]')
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


@dataclass(frozen=True)
class Name:
    """A capitalised word, which covers days and months too."""

    start: int
    end: int
    word: str


def figures(text: str) -> list[Figure]:
    found = []
    for match in _FIGURE.finditer(text):
        number = float(match["digits"].replace(",", "")[:30]) if match["digits"] else _SPELLED[match["word"].lower()]
        value = number * _SCALES.get((match["scale"] or "").lower(), 1)
        found.append(Figure(*match.span(), number, value, match["sign"] or match["percent"], not match["digits"]))
    return found


def invented(
    text: str, sources: Iterable[str], is_word: Callable[[str], bool], *, hypothetical: bool = False
) -> list[str]:
    """The numbers, dates, names and quotations in a text that no source has.

    `is_word` tells an ordinary word from a name where a sentence begins, and the capital letter cannot.
    A hypothetical text, such as a question, may spell out a number of its own: "in five years".
    """
    claimed = [figure for figure in figures(text) if not (hypothetical and figure.spelled)]
    inside = _names(text)
    names = [name.word for name in _names(text, anywhere=True) if name in inside or not is_word(name.word.lower())]
    quotations = _QUOTATION.findall(text)
    if not (claimed or names or quotations):
        return []
    said = "\n".join(sources)
    values = {value for figure in figures(said) for value in (figure.value, figure.number)} if claimed else set()
    words = {word.removesuffix("s") for word in _WORD.findall(said.casefold())} if names else set()
    return [
        *(text[figure.start : figure.end] for figure in claimed if figure.value not in values),
        *(name for name in names if name.casefold().removesuffix("s") not in words),
        *(quotation for quotation in quotations if _letters(quotation) not in _letters(said)),
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def presumed(question: str, sources: Iterable[str]) -> list[str]:
    """Whoever or whatever a question takes for granted that no source mentions, and any first-person word."""
    said = {word[:_STEM] for word in _WORD.findall(" ".join(sources).casefold())}
    owned = [word for phrase in _OWNED.findall(question.casefold()) for word in phrase.split()]
    return [word for word in owned if word[:_STEM] not in said] + _FIRST_PERSON.findall(question)


def echoes(first: str, second: str) -> bool:
    """Whether two texts have at least half of their words in common."""
    one, other = (set(_WORD.findall(text.casefold())) for text in (first, second))
    return 2 * len(one & other) >= len(one | other)


def swapped(text: str, correction: str) -> str | None:
    """Apply a correction such as "13, not 31" or "April, not May" to the text. None when it is anything less plain."""
    terms = _terms(correction)
    if (
        len(terms) != 2
        or len(_WORD.findall(correction[terms[0].end : terms[1].start] + correction[terms[1].end :])) > 1
    ):
        # More words than that may carry a new unit, which a swap would lose.
        return None
    wrong = [(said, was) for said in terms for was in _terms(text, anywhere=True) if _alike(said, was)]
    if len(wrong) != 1:
        return None
    said, was = wrong[0]
    return _replaced(text, was, correction, terms[1] if said is terms[0] else terms[0])


def refigured(text: str, correction: str) -> str | None:
    """Apply a correction that ends on its only figure, such as "Sorry, it's 14", to a text that has only one."""
    old, new = figures(text), figures(correction)
    if len(old) != 1 or len(new) != 1 or _WORD.search(correction[new[0].end :]) or _alike(old[0], new[0]):
        return None
    return _replaced(text, old[0], correction, new[0])


def _names(text: str, *, anywhere: bool = False) -> list[Name]:
    words = (word for word in _WORD.finditer(text) if len(word[0]) > 1 and word[0][0].isupper())
    return [Name(*w.span(), w[0]) for w in words if anywhere or not _SENTENCE_START.search(text[: w.start()][-8:])]


def _terms(text: str, *, anywhere: bool = False) -> list[Figure | Name]:
    numbers = figures(text)
    names = [
        name for name in _names(text, anywhere=anywhere) if not any(f.start <= name.start < f.end for f in numbers)
    ]
    return sorted([*numbers, *names], key=lambda term: term.start)


def _alike(first: Figure | Name, second: Figure | Name) -> bool:
    if isinstance(first, Figure) and isinstance(second, Figure):
        return first.number == second.number or first.value == second.value
    return isinstance(first, Name) and isinstance(second, Name) and first.word == second.word


def _replaced(text: str, was: Figure | Name, correction: str, right: Figure | Name) -> str | None:
    words = correction[right.start : right.end]
    if isinstance(was, Figure) and isinstance(right, Figure):
        if was.value != was.number and right.value == right.number < _SCALES["k"]:
            # "13" after "31k" may or may not mean thousands.
            return None
        if was.unit and not right.unit:
            words = f"{words}%" if was.unit == "%" else f"{was.unit}{words}"
    elif type(was) is not type(right):
        return None
    return text[: was.start] + words + text[was.end :]
