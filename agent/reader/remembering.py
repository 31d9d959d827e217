"""The reader always gives the same texts the same verdict, so work that repeats itself need ask only once."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any, cast

from engine.judge import Judge

_VERDICTS_KEPT = 20_000


class _Remembering:
    def __init__(self, judge: Judge) -> None:
        self._ask = lru_cache(_VERDICTS_KEPT)(lambda name, *texts, **options: getattr(judge, name)(*texts, **options))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def ask(*texts: object, **options: object) -> Any:
            return copy(self._ask(name, *(tuple(t) if isinstance(t, list) else t for t in texts), **options))

        return ask


def remembering(judge: Judge) -> Judge:
    """For one turn, or one run of scripts: a server must not keep the words of a case that has been deleted."""
    return cast(Judge, _Remembering(judge))
