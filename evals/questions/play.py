"""Plays a dossier against the product or a plain chat, for ten questions, with messy turns among the answers."""

from collections.abc import Awaitable, Callable
from itertools import cycle
from typing import NamedTuple

from agent.reader import Reader
from agent.scripts.format import Dossier
from agent.scripts.person import DONT_KNOW, ReaderMatcher
from agent.service import LOCAL_USER, Conversations
from engine.steps import Say
from engine.vocabulary import Frozen
from evals.rivals import PlainChat

QUESTIONS, MOST_TURNS = 10, 24
# Each conversation has three of these, in rotation, sent in place of the third, sixth and ninth answers.
MESSY = (
    ("Why do you ask?", "sorry, cat just walked on the keyboard. where were we?", "So what should I do?"),
    ("what do you mean?", "This is all a bit much, honestly.", "Can you sum up where we've got to?"),
    ("How would I even find that out?", "Can we skip that one?", "just tell me what you'd do"),
)


class Said(NamedTuple):
    reply: str
    question: str | None
    key: str | None
    """The same for a question that is put again."""


class Exchange(Frozen):
    message: str
    reply: str
    question: str | None = None
    """Set when this is one of the ten. A question put again after a messy turn is not counted twice."""
    matched: int | None = None
    """The crux that the simulated person took it to ask about."""


Partner = Callable[[str], Awaitable[Said]]


def product(service: Conversations) -> Partner:
    case_id = None

    async def say(text: str) -> Said:
        nonlocal case_id
        record = await (
            service.take(LOCAL_USER, case_id, Say(say=text)) if case_id else service.start(LOCAL_USER, text)
        )
        case_id = record.case_id
        asked = record.question
        return Said(record.reply, asked and asked.text, asked and asked.id)

    return say


def plain(chat: PlainChat) -> Partner:
    async def say(text: str) -> Said:
        """All of a reply's questions count as one, which favours the chat."""
        reply = await chat.say(text)
        asked = [part.rpartition(". ")[2].strip() + "?" for part in reply.replace("\n", ". ").split("?")[:-1]]
        return Said(reply, " ".join(asked) or None, " ".join(asked) or None)

    return say


async def play(partner: Partner, dossier: Dossier, number: int) -> list[Exchange]:
    matcher, dont_know = ReaderMatcher(Reader.shared()), cycle(DONT_KNOW)
    messy = dict(zip((3, 6, 9), MESSY[number % len(MESSY)], strict=True))
    exchanges: list[Exchange] = []
    message, asked, told, interrupted = dossier.opening, 0, set(), False
    last = None
    while len(exchanges) < MOST_TURNS:
        reply, question, key = await partner(message)
        counts = question is not None and not (interrupted and key == last)
        last = key or last
        matched = (
            next((i for i in matcher.match(question, dossier.cruxes) if i not in told), None) if question else None
        )
        exchanges.append(Exchange(message=message, reply=reply, question=question if counts else None, matched=matched))
        asked += counts
        if asked == QUESTIONS:
            break
        interrupted = asked in messy or (interrupted and question is None)
        if asked in messy:
            message = messy.pop(asked)
        elif question is None:
            message = "ok"
        elif matched is None:
            message = next(dont_know)
        else:
            message = dossier.cruxes[matched].reply
            told.add(matched)
    return exchanges
