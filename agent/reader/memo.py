"""Remembers what was worked out from a text under its hash, so that no text stays behind when a case is deleted."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, work_out: Callable[[str], T], most: int) -> None:
        self._work_out, self._most = work_out, most
        self._known: dict[int, T] = {}

    def __call__(self, text: str) -> T:
        if (result := self._known.get(hash(text))) is None:
            if len(self._known) >= self._most:
                self._known.clear()
            result = self._known[hash(text)] = self._work_out(text)
        return result
