"""Progress, on stderr."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 10


def counted(title: str, rows: Sequence[T]) -> Iterator[T]:
    began = shown = time.monotonic()
    for done, row in enumerate(rows, 1):
        yield row
        now = time.monotonic()
        if done == len(rows) or now - shown >= _SECONDS_BETWEEN_LINES:
            print(f"{title}: {done} of {len(rows)} in {now - began:.0f} s", file=sys.stderr)
            shown = now
