"""Where a script's turns go. This file has the target inside this process, and remote.py has a live server."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

from agent.errors import ConfidenceError
from agent.files.limits import without_pages
from agent.library import load_policy
from agent.models import Model, open_model
from agent.reader import Reader
from agent.reader.remembering import remembering
from agent.scripts.format import Turn
from agent.scripts.recording import RecordedRun, RecordedTurn, RecordingModel, ReplayedModel, Tape
from agent.scripts.results import Counts, Played
from agent.scripts.supplied import SuppliedModel
from agent.service import LOCAL_USER, Conversations
from agent.settings import Settings, sqlite_url
from agent.store import Store
from engine.records import Edge, Node
from engine.turn_record import TurnRecord


class Graph(NamedTuple):
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()


class TurnSpoilt(ConfidenceError):
    """The turn was taken, but not with the model's replies that the script or the recording holds."""

    def __init__(self, cause: ConfidenceError, record: TurnRecord) -> None:
        super().__init__(cause.message, code=cause.code)
        self.record = record


class Target(Protocol):
    counts: Counts

    async def send(self, played: Played, turn: Turn) -> TurnRecord:
        """Send the run's next turn, once, and wait for the work that follows the reply."""

    async def graph(self, case_id: str) -> Graph: ...

    async def finish(self, played: Played) -> None:
        """The run is over, however it ended."""

    def cannot_play(self, played: Played) -> str | None: ...


@dataclass
class InProcess:
    service: Conversations
    counts: Counts
    record: Tape | None = None
    replay: Tape | None = None
    _recording: RecordedRun | None = None

    async def send(self, played: Played, turn: Turn) -> TurnRecord:
        model = self._model(played, turn)
        # A guide's question calls no model, and a supplied reply must be asked for.
        supplies = played.loaded.supplies_replies
        service = replace(self.service, model=model, guides=None if supplies else self.service.guides)
        if turn.model_reply:
            service = replace(service, mode=turn.model_reply.mode)
        if played.records:
            self.counts.updates += 1
            record = await service.take(LOCAL_USER, played.records[0].case_id, turn.step)
        else:
            self.counts.starts += 1
            record = await service.start(LOCAL_USER, turn.say or "")
        if not isinstance(model, SuppliedModel | ReplayedModel):
            self.counts.model_calls += record.calls.model
            return record
        self.counts.stand_in_calls += record.calls.model
        try:
            if record.error is None:
                model.check_spent()
        except ConfidenceError as error:
            raise TurnSpoilt(error, record) from None
        return record

    async def graph(self, case_id: str) -> Graph:
        case = await self.service.case(LOCAL_USER, case_id)
        return Graph(tuple(case.nodes.values()), tuple(case.edges.values()))

    async def finish(self, played: Played) -> None:
        self._recording = None

    def cannot_play(self, played: Played) -> str | None:
        return None

    def _model(self, played: Played, turn: Turn) -> Model | None:
        model = self.service.model
        if self.record:
            self._recording = self._recording or self.record.add(played.loaded, played.run)
            self._recording.turns.append(RecordedTurn(step=without_pages(turn.step)))
            model = model and RecordingModel(model, self._recording.turns[-1])
        if self.replay:
            name, recorded = self.replay.recording.model, self.replay.find(played.loaded, played.run)
            replayed = ReplayedModel(name, recorded, len(played.records), without_pages(turn.step))
            model = None if name == "none" else replayed
        return SuppliedModel(turn.model_reply) if turn.model_reply else model


@asynccontextmanager
async def in_process(settings: Settings, *, keep: bool = False, replay: Tape | None = None) -> AsyncIterator[InProcess]:
    """Unless the cases are to be kept, they go in a store that is thrown away, and the user's is never opened."""
    policy, model = load_policy(settings.policy), None if replay else open_model(settings)
    mode = replay.recording.mode if replay else settings.resolved_mode
    with TemporaryDirectory(prefix="confidence-") as folder:
        # Scripts that run side by side take turns to write, and a busy machine must not fail one.
        store = Store(settings.resolved_database_url if keep else f"{sqlite_url(Path(folder, 'cases.db'))}?timeout=120")
        async with aclosing(Conversations(store, model, mode, policy, remembering(Reader.shared()))) as service:
            yield InProcess(service, Counts(), replay=replay)
