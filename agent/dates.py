"""Finds the day that a person names, such as "by Friday" or "in three months"."""

from dataclasses import dataclass
from datetime import date, datetime, time

LONGEST_SEARCHED = 500


@dataclass(frozen=True)
class Dates:
    today: date

    def find(self, text: str) -> date | None:
        from dateparser.search import search_dates  # It takes a third of a second to import, and few turns need it.

        base = datetime.combine(self.today, time())
        settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future"}
        found = search_dates(text[:LONGEST_SEARCHED], languages=["en"], settings=settings) or []
        # The library takes a stray "may" or "sat" for a date, and "a second" for now.
        days = [moment.date() for words, moment in found if len(words) > 3 and moment.second == 0]
        return next((day for day in reversed(days) if day >= self.today), None)
