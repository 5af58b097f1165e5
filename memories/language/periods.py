"""Calendar arithmetic on inclusive ranges of days."""

from collections.abc import Iterable
from datetime import date, timedelta
from enum import Enum
from typing import NamedTuple

from dateutil.relativedelta import relativedelta


class Period(NamedTuple):
    first: date
    last: date


class Lean(Enum):
    """Which Friday or June is meant, when the words do not say."""

    PAST = "past"
    FUTURE = "future"


def day(when: date) -> Period:
    return Period(when, when)


def months(year: int, month: int, length: int = 1) -> Period:
    first = date(year, month, 1)
    return Period(first, first + relativedelta(months=length, days=-1))


def shifted(when: date, unit: str, count: int) -> date:
    if unit in {"month", "year"}:
        return when + relativedelta(months=count * (12 if unit == "year" else 1))
    return when + timedelta(days=count * {"day": 1, "fortnight": 14}.get(unit, 7))


def around(when: date, unit: str) -> Period:
    """The day, week, weekend, month or year of `when`. Weeks start on Monday."""
    if unit == "day":
        return day(when)
    if unit == "month":
        return months(when.year, when.month)
    if unit == "year":
        return months(when.year, 1, 12)
    sunday = when + timedelta(days=6 - when.weekday())
    return Period(sunday - timedelta(days=1 if unit == "weekend" else 6), sunday)


def part_of(period: Period, part: str) -> Period:
    first, last = period
    third = timedelta(days=(last - first).days // 3)
    if part in {"early", "start", "beginning"}:
        return Period(first, first + third)
    if part in {"mid", "middle"}:
        return Period(first + third, last - third)
    return Period(last - third, last)


def nth_in(period: Period, unit: str, index: int) -> Period:
    """A week or weekend of the period, counted from 0, or the last one for -1."""
    first, last = period
    start = last - timedelta(days=6) if index < 0 else first + timedelta(weeks=index)
    if unit == "weekend":
        saturday = start + timedelta(days=(5 - start.weekday()) % 7)
        return Period(saturday, saturday + timedelta(days=1))
    return Period(start, start + timedelta(days=6))


def nearest(periods: Iterable[Period], today: date, lean: Lean, *, strictly: bool) -> Period:
    """The closest period on one side of today. Unless `strictly`, it may hold today."""
    candidates = [p for p in periods if not (strictly and p.first <= today <= p.last)]
    if lean is Lean.PAST:
        return max(p for p in candidates if p.first <= today)
    return min(p for p in candidates if p.last >= today)
