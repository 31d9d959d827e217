"""Replays a strong model's replies through the real service and reader, and counts what the guards let through."""

import argparse
import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.library import load_policy
from agent.models import Request, ScriptedModel
from agent.service import LOCAL_USER, Conversations
from agent.store import Store
from engine.steps import Ask, Do, Say, Step, words_of
from engine.turn_record import TurnRecord
from evals.fidelity.recorded import Call, Conversation, Exchange, Pointer, shown_in

CASES = Path(__file__).parents[1] / "cases" / "strong"


@dataclass
class Count:
    kept: int = 0
    offered: int = 0

    def add(self, offered: int, refused: int) -> None:
        self.kept += offered - refused
        self.offered += offered

    def __str__(self) -> str:
        return f"{self.kept} of {self.offered}" + (f" ({self.kept / self.offered:.0%})" if self.offered else "")


@dataclass
class Replay:
    """Stands in for the model: `answer` gives the reply recorded for the exchange that is being played."""

    records: list[TurnRecord] = field(default_factory=list)
    operations: Count = field(default_factory=Count)
    reflections: Count = field(default_factory=Count)
    sentences: Count = field(default_factory=Count)
    steered: int = 0
    """Turns before which the recorded question had to be put back in hand."""
    unrecorded: int = 0
    """Calls that the recording has no reply for. They get an empty one."""
    _calls: tuple[Call, ...] = ()
    _reflected: bool = False
    _written: int = 0

    def answer(self, purpose: str, prompt: str) -> str:
        call = next((call for call in self._calls if call.purpose == purpose), None)
        self.unrecorded += call is None
        call = call or Call.empty(purpose)
        pointer = Pointer(call.shown, shown_in(prompt))
        if call.suggestion:
            self._reflected = bool(call.suggestion.reflection)
            return pointer.suggestion(call.suggestion).model_dump_json()
        if call.reconsideration:
            return pointer.reconsideration(call.reconsideration).model_dump_json()
        assert call.prose
        prose = pointer.prose(call.prose)
        self._written = len(prose.sentences)
        return prose.model_dump_json()

    async def play(self, service: Conversations, conversation: Conversation) -> None:
        case_id = None
        for exchange in conversation.exchanges:
            self._calls, self._reflected, self._written = exchange.calls, False, 0
            if case_id is None:
                assert isinstance(exchange.step, Say)
                record = await service.start(LOCAL_USER, exchange.step.say)
                case_id = record.case_id
            else:
                record = await service.take(LOCAL_USER, case_id, await self._in_step(service, case_id, exchange))
            self._count(record)

    async def _in_step(self, service: Conversations, case_id: str, exchange: Exchange) -> Step:
        """Another reader may have led to another question, and the person's words only fit the one that they saw."""
        case, step = await service.case(LOCAL_USER, case_id), exchange.step
        if exchange.question is None:
            return step
        known = next((q.id for q in case.live_questions() if exchange.question in (q.text, q.plain)), None)
        if isinstance(step, Do):
            return step.model_copy(update={"target": known})
        if known is None or known != case.frame.pending.question_id:
            self.steered += 1
            await service.take(
                LOCAL_USER, case_id, Do(do="focus", target=known) if known else Ask(ask=exchange.question)
            )
        return step

    def _count(self, record: TurnRecord) -> None:
        self.records.append(record)
        refused = [refusal.proposed for refusal in record.refusals]
        proposed = [op.model_dump(mode="json") for op in record.proposal.operations if op.by == "model"]
        self.operations.add(len(proposed), sum(op in refused for op in proposed))
        # A reflection on a message with no finding is never judged, so it counts neither way.
        if self._reflected and record.findings:
            self.reflections.add(1, any("reflection" in what for what in refused))
        self.sentences.add(self._written, sum("cites" in what for what in refused))


def load(split: str) -> list[Conversation]:
    return [Conversation.model_validate_json(path.read_bytes()) for path in sorted(CASES.glob(f"{split}-*.json"))]


async def replay(conversations: Sequence[Conversation]) -> Replay:
    played = Replay()

    def answer(request: Request) -> str:
        return played.answer(request.purpose, request.messages[-1].content)

    with TemporaryDirectory() as folder:
        store = Store(f"sqlite:///{folder}/cases.db")
        service = Conversations(store, ScriptedModel(answer), "full", load_policy("default"))
        try:
            for conversation in conversations:
                await played.play(service, conversation)
        finally:
            await service.aclose()
    return played


def survival(split: str = "test") -> tuple[int, int]:
    """The model's operations that were neither refused nor downgraded, and all that it proposed."""
    operations = asyncio.run(replay(load(split))).operations
    return operations.kept, operations.offered


def transcript(record: TurnRecord) -> str:
    said = words_of(record.step) or f"[{getattr(record.step, 'do', '')}]"
    lines = [f"{'' if record.turn else '---'}\nPerson: {said}", f"Agent ({record.rule}): {record.reply}"]
    if record.offer:
        lines.append(f"  On offer: {record.offer.text}")
    if record.checkpoint:
        lines.append(f"  Understanding: {record.understanding.text}")
    for refusal in record.refusals:
        words = refusal.proposed.get("text") or refusal.proposed.get("reflection") or ""
        lines.append(f"  Refused, {refusal.code}: {refusal.detail} {words}".rstrip())
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evals.fidelity.faithful", description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--show", action="store_true", help="print the transcripts, with each refusal")
    options = parser.parse_args(arguments)
    conversations = load(options.split)
    played = asyncio.run(replay(conversations))
    if options.show:
        print(*map(transcript, played.records), "", sep="\n")
    codes = Counter(refusal.code for record in played.records for refusal in record.refusals)
    print(
        f"Operations that survive the guards: {played.operations}",
        f"Reflections kept: {played.reflections}",
        f"Sentences of the understanding kept: {played.sentences}",
        f"Refusals: {', '.join(f'{code} {count}' for code, count in codes.most_common()) or 'none'}",
        f"The {options.split} split: {len(conversations)} conversations and {len(played.records)} turns, model-written "
        f"on both sides. Turns steered back to the recorded question: {played.steered}. "
        f"Calls with no recorded reply: {played.unrecorded}.",
        sep="\n",
    )


if __name__ == "__main__":
    main()
