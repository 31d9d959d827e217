"""The agent inside your own program, with no event loop to run. See docs/embedding.md."""

from contextlib import ExitStack, aclosing
from datetime import date
from pathlib import Path
from typing import Self

from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic import ValidationError

from agent.errors import BadInput, Conflict
from agent.files.attachments import attachment, attachment_at
from agent.files.exports import Format
from agent.models import OnProgress
from agent.service import LOCAL_USER, Conversations
from agent.settings import load_settings
from engine.agenda import Recap
from engine.case import Case
from engine.steps import Action, Ask, Do, Say, Step
from engine.turn_record import TurnRecord
from engine.vocabulary import Side, Stance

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

    def do(
        self,
        action: Action,
        target: str | None = None,
        text: str | None = None,
        *,
        option: str | None = None,
        criterion: str | None = None,
        side: Side | None = None,
        stance: Stance | None = None,
        date: date | None = None,
    ) -> TurnRecord:
        """Press a button."""
        try:
            step = Do(
                do=action,
                target=target,
                text=text,
                option=option,
                criterion=criterion,
                side=side,
                stance=stance,
                date=date,
            )
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadInput(f"'{problem['loc'][0]}' is not valid. {problem['msg']}.") from None
        return self.take(step)

    def attach(self, file: str | Path, content: bytes | None = None) -> TurnRecord:
        """Attach a file as evidence. With `content`, `file` is only its name."""
        return self.take(attachment_at(Path(file)) if content is None else attachment(str(file), content))

    def export(self, format: Format = "md") -> str:
        """The one-page brief as `md` or `html`, or the whole case as `json`."""
        return self._portal.call(self.service.export, self.owner, self._begun(), format)

    def recap(self) -> Recap | None:
        """Where things stand, and what is due."""
        return self._portal.call(self.service.recap, self.owner, self._begun())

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

    def import_case(self, exported: str | bytes, *, owner: str = LOCAL_USER) -> Conversation:
        """Add a case from its JSON export, ready to carry on."""
        content = exported.encode(errors="replace") if isinstance(exported, str) else exported
        return self.conversation(self.portal.call(self.service.import_case, owner, content).id, owner=owner)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # Passing the error on cancels a turn still running, so Ctrl-C does not wait for a model.
        self._resources.__exit__(*error)  # type: ignore[arg-type]
