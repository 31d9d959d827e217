"""A team's people, and the sessions and tokens that stand for them."""

from agent.accounts.credentials import SESSION_LIFE, Credentials, Token
from agent.accounts.people import People, Person

__all__ = ["SESSION_LIFE", "Credentials", "People", "Person", "Token"]
