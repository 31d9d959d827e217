"""The agent inside your own program, with no event loop to run. See docs/embedding.md."""

from contextlib import ExitStack, aclosing
from typing import Self

from anyio.from_thread import BlockingPortal, start_blocking_portal

from agent.errors import Conflict
from agent.models import OnProgress
from agent.service import LOCAL_USER, Conversations
from agent.settings import load_settings
from engine.case import Case
from engine.steps import Action, Ask, Do, Say, Step
from engine.turn_record import TurnRecord

__all__ = ["Agent", "Conversation"]


class Conversation:
    """One case. Each call takes exactly one turn, and returns when the work that follows the reply is done."""

    def __init__(self, service: Conversations, portal: BlockingPortal, owner: str, case_id: str | None) -> None:
        self.service, self.owner, self.case_id = service, owner, case_id
        self._portal = portal

    def start(self, scenario: str) -> TurnRecord:
        if self.case_id:
            raise Conflict("This conversation has begun. Use say(), or make another conversation.")
        record = self._portal.call(self.service.start, self.owner, scenario)
        self.case_id = record.case_id
        return record

    def say(self, text: str) -> TurnRecord:
        """Send a message. The first one opens the case."""
        return self.take(Say(say=text)) if self.case_id else self.start(text)

    def ask(self, text: str) -> TurnRecord:
        """Add the person's own question, and focus it."""
        return self.take(Ask(ask=text))

    def do(self, action: Action, target: str | None = None, text: str | None = None) -> TurnRecord:
        """Press a button."""
        return self.take(Do(do=action, target=target, text=text))

    def take(self, step: Step) -> TurnRecord:
        return self._portal.call(self.service.take, self.owner, self._begun(), step)

    def retry(self) -> TurnRecord:
        """Take the latest turn again, if its model failed."""
        return self._portal.call(self.service.retry, self.owner, self._begun())

    @property
    def case(self) -> Case:
        return self._portal.call(self.service.case, self.owner, self._begun())

    @property
    def records(self) -> list[TurnRecord]:
        """The finished turns, as they are stored."""
        exchanges = self._portal.call(self.service.exchanges, self.owner, self.case_id) if self.case_id else []
        return [exchange.record for exchange in exchanges if exchange.record]

    def _begun(self) -> str:
        if self.case_id is None:
            raise Conflict("This conversation has no case yet. Call start() first.")
        return self.case_id


class Agent:
    """Owns a service, and the thread in which it runs. Close it, or use it in a `with` block."""

    def __init__(self, service: Conversations) -> None:
        self.service = service
        self._resources = ExitStack()
        # A loop in its own thread lets the caller be plain code, a notebook, or an async test.
        self.portal = self._resources.enter_context(start_blocking_portal())
        self._resources.enter_context(self.portal.wrap_async_context_manager(aclosing(service)))

    @classmethod
    def open(cls, **settings: object) -> Self:
        """Each keyword is a setting, such as `model` or `home`, and overrides its CONFIDENCE_* variable."""
        return cls(Conversations.open(load_settings(**settings)))

    def prepare(self, progress: OnProgress | None = None) -> None:
        """Download and load the model now, rather than in the first turn. Raises ModelError."""
        self.portal.call(self.service.prepare, progress)

    def conversation(self, case_id: str | None = None, *, owner: str = LOCAL_USER) -> Conversation:
        """A new conversation, or a saved one to carry on."""
        return Conversation(self.service, self.portal, owner, case_id)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # Passing the error on cancels a turn still running, so Ctrl-C does not wait for a model.
        self._resources.__exit__(*error)  # type: ignore[arg-type]
