"""The event log, in a SQL database."""

from agent.store.cases import CaseSummary, DueCase, Exchange, Store

__all__ = ["CaseSummary", "DueCase", "Exchange", "Store"]
