"""How often something may happen. Each process keeps its own count."""

import math
import time

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from agent.errors import TooFast


class Rate:
    """At most `times` in any `seconds`, for each key. Zero times is no limit."""

    def __init__(self, times: int, seconds: int = 60) -> None:
        self._limit, self._counts = RateLimitItemPerSecond(times, seconds), MovingWindowRateLimiter(MemoryStorage())

    def spend(self, key: str) -> None:
        """Raises TooFast."""
        if self._limit.amount and not self._counts.hit(self._limit, key):
            free_at = self._counts.get_window_stats(self._limit, key).reset_time
            raise TooFast(max(1, math.ceil(free_at - time.time())))

    def forgive(self, key: str) -> None:
        self._counts.clear(self._limit, key)
