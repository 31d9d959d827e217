"""A small local encoder that reads what a message does and how committed it is. docs/reader.md is its model card."""

from agent.reader.reader import Reader

__all__ = ["Reader"]
