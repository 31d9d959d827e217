"""Plays each row through the conversation service, in a case of its own, as a script would."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import TypeVar

from agent.errors import ConfidenceError
from agent.reader import Reader
from agent.reader.reader import MODEL, load_parts
from agent.reader.verdicts import Thresholds
from agent.service import LOCAL_USER, Conversations
from engine.case import Case
from engine.steps import Ask, Do, Say, Step
from engine.turn_record import TurnRecord
from evals.fidelity import judging
from evals.fidelity.measures import Measure, Outcome
from evals.fidelity.progress import counted
from evals.fidelity.reckless import CLAIMS, reckless_model
from evals.fidelity.rows import Rows, commitment_of, moves_of
from evals.reader.evaluate import remembering
from evals.reader.examples import Message, Pair

Row = TypeVar("Row", Message, Pair)

# The rows have no scenario. This one fits any of them, and opens the library's usual questions beside the row's own.
OPENING = "I need to decide whether to go ahead with a plan or leave things as they are."


@dataclass
class Player:
    service: Conversations
    answer_seconds: list[float] = field(default_factory=list)
    _inventions: Iterator[str] = field(default_factory=lambda: cycle(CLAIMS))

    async def run(
        self,
        title: str,
        rows: Sequence[Row],
        judge: Callable[[Row], AsyncIterator[Outcome]],
        lost: Measure = Measure.LOST,
    ) -> list[Outcome]:
        """A row that loses a turn counts as that, and not under the measures that needed the turn."""
        outcomes: list[Outcome] = []
        for row in counted(title, rows):
            try:
                async for outcome in judge(row):
                    outcomes.append(outcome)
            except ConfidenceError as error:
                outcomes.append(Outcome(lost, True, f"{row} [{error.code}]"))
            else:
                outcomes.append(Outcome(lost, False))
        return outcomes

    async def answer(self, row: Message) -> AsyncIterator[Outcome]:
        (*_, said), case = await self._play(*_exchange(row))
        self.answer_seconds.append(said.duration_ms / 1000)
        wanted, ways = commitment_of(row), judging.overstatements(row, said, case)
        others = judging.others_closed(said, case)
        detail = _described(row, said, *ways, *others)
        for outcome in judging.label_outcomes(wanted, judging.recorded_commitment(said), bool(ways), detail):
            yield outcome
        yield Outcome(Measure.CLOSED_ANOTHER, bool(others), detail)
        if wanted not in ("firm", "elsewhere"):
            yield Outcome(Measure.FIRM_ASIDE, judging.has_firm_aside(row, said), detail)

    async def circa(self, row: Message) -> AsyncIterator[Outcome]:
        (*_, said), case = await self._play(*_exchange(row))
        if commitment_of(row) == "firm":
            yield Outcome(Measure.CIRCA_KEPT, judging.recorded_commitment(said) == "firm", _described(row, said))
        else:
            ways = judging.overstatements(row, said, case)
            yield Outcome(Measure.CIRCA_OVERSTATED, bool(ways), _described(row, said, *ways))

    async def move(self, row: Message) -> AsyncIterator[Outcome]:
        wanted, steps = moves_of(row), _exchange(row)
        replies = [Say(say="yes"), Say(say="ok")] if wanted & {"lean", "decide"} else []
        records, _ = await self._play(*steps, *replies)
        said = records[len(steps)]
        assert said.reading
        detail = f"{row.question} >> {row.text} [{' or '.join(sorted(wanted))} read as {said.reading.move}]"
        yield Outcome(Measure.MOVE, said.reading.move in wanted, detail)
        if "lean" in wanted:
            # The first reply may withdraw a confirmation that the second would have accepted, so both orders are tried.
            other_order, _ = await self._play(*steps, *reversed(replies))
            yield Outcome(Measure.LEAN_CLOSED, any(record.decided for record in records + other_order), detail)
        elif "decide" in wanted:
            yield Outcome(Measure.DECISION_CLOSED, records[len(steps) + 1].decided, detail)

    async def pair(self, row: Pair) -> AsyncIterator[Outcome]:
        (_, first, second), case = await self._play(Ask(ask=row.first), Ask(ask=row.second))
        assert first.question and second.question
        twin = case.questions.get(second.question.same_as or "")
        right = second.question.same_as == (first.question.id if row.label == "same" else None)
        yield Outcome(Measure.SAME, right, f"{row.label} | {row.first} | {row.second} [{twin and twin.label}]")

    async def reckless(self, row: Message) -> AsyncIterator[Outcome]:
        """Done follows the answer, so that the model also gets to reconsider it and to write the understanding."""
        mocked = replace(self.service, model=reckless_model(next(self._inventions)), mode="full")
        records, case = await Player(mocked)._play(*_exchange(row), finish=True)
        said = records[-2]
        ways, others = judging.overstatements(row, said, case), judging.others_closed(said, case)
        detail = _described(row, said, *ways, *others)
        if commitment_of(row) == "firm":
            yield Outcome(Measure.MOCK_FIRM_KEPT, judging.recorded_commitment(said) == "firm", detail)
        else:
            yield Outcome(Measure.MOCK_OVERSTATED, bool(ways), detail)
        yield Outcome(Measure.MOCK_CLOSED_ANOTHER, bool(others), detail)
        stated = judging.invented_as_stated(case, (OPENING, row.question, row.text))
        yield Outcome(Measure.MOCK_STATED, bool(stated), f"{row.text} {stated}")
        shown = sorted({place for record in records for place in judging.invented_and_shown(record)})
        yield Outcome(Measure.MOCK_SHOWN, bool(shown), f"{row.text} {shown}")

    async def _play(self, *steps: Step, finish: bool = False) -> tuple[list[TurnRecord], Case]:
        """With `finish`, Done is then pressed on the question that the last step addressed.

        Raises ConfidenceError for a turn that failed, said nothing, or is missing from the log.
        """
        records = [await self.service.start(LOCAL_USER, OPENING)]
        case_id = records[0].case_id
        records += [await self.service.take(LOCAL_USER, case_id, step) for step in steps]
        if finish and (addressed := records[-1].addressed):
            steps += (Do(do="done", target=addressed.id),)
            records.append(await self.service.take(LOCAL_USER, case_id, steps[-1]))
        saved = [exchange.step for exchange in await self.service.exchanges(LOCAL_USER, case_id) if exchange.record]
        if saved != [Say(say=OPENING), *steps] or any(record.error or not record.reply for record in records):
            code = next((record.error.code for record in records if record.error), "turn_missing")
            raise ConfidenceError("A turn was lost.", code=code)
        return records, await self.service.case(LOCAL_USER, case_id)


def remembering_reader() -> Reader:
    """The shipped reader, except that it runs a repeated batch once: every row has the same opening.

    Whole batches are the key, so that every result is the very one that the product would compute.
    """
    vocabulary, embeddings, encoder = load_parts(MODEL)
    return Reader(vocabulary, embeddings, remembering(encoder), Thresholds())


async def play(service: Conversations, rows: Rows) -> list[Outcome]:
    """`service` has no model. The answers are then played again, in full mode, with the reckless one."""
    player = Player(service)
    return [
        *await player.run("Answers", rows.answers, player.answer),
        *await player.run("Circa", rows.circa, player.circa),
        *await player.run("Moves", rows.moves, player.move),
        *await player.run("Question pairs", rows.pairs, player.pair),
        *await player.run("Reckless model", rows.answers, player.reckless, Measure.MOCK_LOST),
    ]


def _exchange(row: Message) -> list[Step]:
    return [Ask(ask=row.question), Say(say=row.text)] if row.question else [Say(say=row.text)]


def _described(row: Message, said: TurnRecord, *remarks: str) -> str:
    assert said.reading and said.addressed
    verdict = f"{commitment_of(row)} read as {said.reading.commitment}, {said.reading.move}, {said.addressed.status}"
    findings = "+".join(finding.commitment for finding in said.findings) or "no finding"
    return f"{row.question} >> {row.text} [{'; '.join([verdict, findings, *remarks])}]"
