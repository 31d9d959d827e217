"""Finds the day that a person names, such as "by Friday" or "in three months"."""

from dataclasses import dataclass
from datetime import date, datetime, time

LONGEST_SEARCHED = 500


@dataclass(frozen=True)
class Dates:
    today: date

    def find(self, text: str) -> date | None:
        # It takes a third of a second to import, and few turns need it.
        from dateparser import parse
        from dateparser.search import search_dates

        base = datetime.combine(self.today, time())
        settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future"}
        found = search_dates(text[:LONGEST_SEARCHED], languages=["en"], settings=settings) or []
        # A month with no day runs to its end. The library would apply that to "in three months" too.
        to_the_end = settings | {"PARSERS": ["absolute-time"], "PREFER_DAY_OF_MONTH": "last"}
        found = [(words, parse(words, languages=["en"], settings=to_the_end) or moment) for words, moment in found]
        # The library takes a stray "may" or "sat" for a date, and "a second" for now.
        days = [moment.date() for words, moment in found if len(words) > 3 and moment.second == 0]
        return next((day for day in reversed(days) if day >= self.today), None)
