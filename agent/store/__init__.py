"""The event log, in a SQL database."""

from agent.store.cases import CaseSummary, Exchange, Store

__all__ = ["CaseSummary", "Exchange", "Store"]
