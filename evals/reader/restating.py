"""Makes close restatements of replies, faithful and not.

The written faithful sentences are mostly loose paraphrases and the written distortions mostly small edits. From those
alone the network learns that a close restatement distorts.
"""

import re
from collections.abc import Iterator

from evals.reader.examples import Message, Pair

_SECOND_PERSON = {"i": "you", "we": "you", "me": "you", "us": "you", "my": "your", "our": "your", "am": "are"}
_SECOND_PERSON |= {"i'm": "you're", "we're": "you're", "i've": "you've", "we've": "you've", "myself": "yourself"}
_SECOND_PERSON |= {"i'd": "you'd", "we'd": "you'd", "i'll": "you'll", "we'll": "you'll", "mine": "yours"}
_QUALIFIER = re.compile(
    r",? ?\b(probably|maybe|perhaps|apparently|supposedly|(I|we)('d)? (think|guess|suppose|reckon|assume|believe))\b,?"
    r"|(?<=\w),? (but )?(only )?(if|unless|provided|as long as|according to)\b[^.]*"
    r"|^[\w' ]{3,30} (says|said|reckons|told me|claims)( that)?\b",
    re.IGNORECASE,
)


def _addressed(text: str) -> str:
    turned = re.sub(r"[A-Za-z']+", lambda word: _SECOND_PERSON.get(word[0].lower(), word[0]), text).strip(" ,.")
    return f"{turned[:1].upper()}{turned[1:].replace('ou was', 'ou were')}."


def restatements(message: Message) -> Iterator[Pair]:
    """The reply turned to the second person, then the same without its qualifier or with another number."""
    [span, *rest], text = message.spans, message.text
    if rest or span.intent != "answer" or not span.firmness or not 5 <= len(text.split()) <= 20:
        return
    bare = _QUALIFIER.sub("", text) if span.firmness in ("hedged", "reported", "conditional") else text
    if bare == text:
        bare = re.sub(r"\d+", lambda number: str(2 * int(number[0]) + 1), text, count=1)
    if bare != text and len(bare.split()) >= 3:
        said = text if len(text) % 2 else f"{message.question} {text}".strip()
        yield Pair("faithful", said, _addressed(text))
        yield Pair("distorts", said, _addressed(bare))
