"""What the pytest plugin's fixtures are made of."""

from pathlib import Path

from agent.embed import Agent, Conversation
from agent.library import load_policy
from agent.models import Model
from agent.service import LOCAL_USER, Conversations
from agent.settings import Mode, sqlite_url
from agent.store import Store
from engine.policy import Policy
from engine.turn_record import TurnRecord

PLAIN_OPENING = "I have to decide whether to go ahead with a plan."


class TrialConversation(Conversation):
    """A test may begin with `ask`, which first opens a plain case."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.service, agent.portal, LOCAL_USER, None)

    def ask(self, text: str) -> TurnRecord:
        if self.case_id is None:
            self.start(PLAIN_OPENING)
        return super().ask(text)


def trial_agent(folder: Path, model: Model | None, mode: Mode | None, policy: Policy | str) -> Agent:
    """An agent that no setting in the environment can reach."""
    policy = load_policy(policy) if isinstance(policy, str) else policy
    store = Store(sqlite_url(folder / "cases.db"))
    return Agent(Conversations(store, model, mode or ("full" if model else "narrow"), policy))
