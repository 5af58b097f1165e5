"""Read the date phrases of a text, each as a range of days."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from memories.language import periods
from memories.language.calendar_words import (
    COUNT,
    COUNTS,
    MONTH,
    MONTH_NAMES,
    MONTHS,
    ORDINAL,
    SEASON,
    SEASON_STARTS,
    WEEKDAY,
    WEEKDAYS,
    YEAR,
)
from memories.language.periods import Lean, Period

DAYS_FROM_TODAY = {
    "day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "day after tomorrow": 2,
}
STEPS = {"last": -1, "this past": -1, "previous": -1, "this": 0, "next": 1, "this coming": 1}
NTH = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "final": -1}
UNIT = "(?:day|weekend|week|fortnight|month|year)"
STEP = r"(?:this\ past|this\ coming|last|previous|this|next)"
LEAP_CYCLE = 8  # the longest wait for a 29 February

PHRASE = re.compile(
    rf"""
    (?<![\w$£€\#.:/-])
    (?: (?P<nth> {"|".join(NTH)} )\ (?P<nth_unit> weekend | week )\ (?: of | in )\ (?:the\ )?
      | (?P<part> early | mid | late | start | beginning | middle | end ) (?: \ of )? [ -] )?
    (?:
        (?P<iso> \d{{4}} [-/] \d\d [-/] \d\d ) (?: t[\d:]+z? )?
      | (?P<figures> \d\d? (?P<separator> [./] ) \d\d? (?P=separator) {YEAR} )
      | (?: {WEEKDAY},?\ (?:the\ )? )?
        (?: (?P<day_first> \d\d? ) {ORDINAL}?\ (?:of\ )? (?P<month_second> {MONTH} )
          | (?P<month_first> {MONTH} ) \.?\ (?:the\ )? (?P<day_second> \d\d? ) {ORDINAL}? )
        \b (?: ,?\ ? (?P<day_year> {YEAR} ) )?
      | (?: (?P<name_step> {STEP} )\ )? (?P<name> {MONTH} | {SEASON} | {WEEKDAY} )
        (?: ,?\ (?:of\ )? (?: (?P<name_year> {YEAR} ) | (?P<year_step> {STEP} )\ year ) )?
      | (?P<near> {"|".join(DAYS_FROM_TODAY).replace(" ", "[ ]")} )
      | (?P<ago> {COUNT} )\ (?P<ago_unit> {UNIT} ) s?\ (?: ago | back ) (?:\ today)?
      | (?: in | within )\ (?P<ahead> {COUNT} )\ (?P<ahead_unit> {UNIT} ) s?
      | (?P<hence> {COUNT} )\ (?P<hence_unit> {UNIT} ) s?\ from\ (?: now | today )
      | (?: last | past )\ (?P<recent> {COUNT} )\ (?P<recent_unit> {UNIT} ) s
      | (?: the\ past )\ (?P<past_unit> week | month | year )
      | (?P<step> {STEP} | (?: over | at | on )\ the (?=\ weekend) | (?<=end\ of\ ) the )
        \ (?P<step_unit> weekend | week | month | year )
      | (?: on | by )\ the\ (?P<day_alone> \d\d? ) {ORDINAL} (?! \ (?! at\b | and\b | i\b ) \w )
      | (?P<year> {YEAR} ) (?! [.,:/-]\d | \ (?: people | [a-z]{{2,20}}[^isu\W]s ) \b )
    ) \b
    """,
    re.VERBOSE,
)
# "may", "march", "fall" and "June" are dates only after a word that introduces one.
INTRODUCED = re.compile(
    r"\b(?:in|during|since|until|till|by|from|before|after|through|over|between|around)"
    r" (?:the )?$"
)
CONTINUED = re.compile(rf"\b{MONTH},? (?:and|or|to) $")
UNMISTAKABLE = frozenset(
    {*WEEKDAYS, "january", "february", "july", "september", "october", "november", "december"}
)
MODAL_MAY = re.compile(r" (?:be|have|not|well|seem|sound|help|take|need|come|work|get|look)\b")
LOOKBACK = 24


class Phrase(NamedTuple):
    period: Period
    is_rough: bool  # a month, season or year, which dates no single event


def phrases(lowered: str, today: date, lean: Lean) -> Iterator[Phrase]:
    for match in PHRASE.finditer(lowered):
        # 31 February, or a step off either end of the calendar, names nothing.
        with suppress(ValueError, OverflowError):
            if period := _period(match, today, lean):
                if match["nth"]:
                    period = periods.nth_in(period, match["nth_unit"], NTH[match["nth"]])
                elif match["part"]:
                    period = periods.part_of(period, match["part"])
                yield Phrase(period, (period.last - period.first).days > 14)


def _period(match: re.Match[str], today: date, lean: Lean) -> Period | None:
    if match["iso"]:
        return periods.day(date.fromisoformat(match["iso"].replace("/", "-")))
    if match["figures"]:
        return _in_figures(match["figures"], match["separator"])
    if match["day_first"] or match["day_second"]:
        return _calendar_day(match, today, lean)
    if match["day_alone"]:
        monthly = _monthly(today, int(match["day_alone"]))
        return periods.nearest(monthly, today, lean, strictly=False)
    if match["name"]:
        return _named(match, today, lean)
    if match["near"]:
        return periods.day(today + timedelta(days=DAYS_FROM_TODAY[match["near"]]))
    if match["year"]:
        return periods.months(int(match["year"]), 1, 12)
    if unit := match["step_unit"]:
        is_weekend_ahead = unit == "weekend" and today.weekday() < 5
        step = STEPS.get(match["step"], -1 if lean is Lean.PAST and is_weekend_ahead else 0)
        return periods.around(periods.shifted(today, unit, step), unit)
    return _counted(match, today)


def _in_figures(figures: str, separator: str) -> Period | None:
    """With dots the day comes first. With slashes either may, so only one reading may exist."""
    day, month, year = map(int, figures.split(separator))
    if separator == "/" and day != month and day <= len(MONTH_NAMES):
        if month <= len(MONTH_NAMES):
            return None
        day, month = month, day
    return periods.day(date(year, month, day))


def _counted(match: re.Match[str], today: date) -> Period:
    words = match["ago"] or match["ahead"] or match["hence"] or match["recent"] or "one"
    count = COUNTS.get(words) or int(words)
    if unit := match["recent_unit"] or match["past_unit"]:
        return Period(periods.shifted(today, unit, -count), today)
    if unit := match["ahead_unit"] or match["hence_unit"]:
        return periods.day(periods.shifted(today, unit, count))
    unit = match["ago_unit"]
    then = periods.shifted(today, unit, -count)
    if unit in {"week", "fortnight"}:
        return Period(then - timedelta(days=3), then + timedelta(days=3))
    return periods.around(then, unit)


def _calendar_day(match: re.Match[str], today: date, lean: Lean) -> Period | None:
    month = MONTHS[match["month_first"] or match["month_second"]]
    number = int(match["day_first"] or match["day_second"])
    if match["day_year"]:
        return periods.day(date(int(match["day_year"]), month, number))
    if match["month_second"] == "may" and MODAL_MAY.match(match.string, match.end()):
        return None
    yearly = _yearly(today, lambda year: periods.day(date(year, month, number)))
    return periods.nearest(yearly, today, lean, strictly=False)


def _named(match: re.Match[str], today: date, lean: Lean) -> Period | None:
    name, step = match["name"], STEPS.get(match["name_step"])
    if step:
        lean = Lean.PAST if step < 0 else Lean.FUTURE
    if name in WEEKDAYS:
        this_week = today + timedelta(days=WEEKDAYS.index(name) - today.weekday())
        weekly = (periods.day(this_week + timedelta(weeks=n)) for n in (-1, 0, 1))
        # On a Friday, "I'll do it on Friday" is a week away, but "this Friday" is today.
        strictly = bool(step) or (step is None and lean is Lean.FUTURE)
        return periods.nearest(weekly, today, lean, strictly=strictly)

    def in_year(year: int) -> Period:
        if name in MONTHS:
            return periods.months(year, MONTHS[name])
        return periods.months(year, SEASON_STARTS[name], 3)

    if match["name_year"]:
        return in_year(int(match["name_year"]))
    if match["year_step"]:
        return in_year(today.year + STEPS[match["year_step"]])
    if not _names_a_date(match):
        return None
    if step == 0 and not (name == "winter" and today.month < 3):
        return in_year(today.year)
    return periods.nearest(_yearly(today, in_year), today, lean, strictly=bool(step))


def _names_a_date(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    if match["name"] == "may" and (match["name_step"] == "this" or match["part"] == "end"):
        return not text[match.end() : match.end() + 2].strip().isalpha() or " of " in match[0]
    if match["name"] in UNMISTAKABLE or match["name_step"] or match["part"] or match["nth"]:
        return True
    before = max(0, start - LOOKBACK)
    return bool(INTRODUCED.search(text, before, start) or CONTINUED.search(text, before, start))


def _yearly(today: date, in_year: Callable[[int], Period]) -> Iterator[Period]:
    for year in range(today.year - LEAP_CYCLE, today.year + LEAP_CYCLE + 1):
        with suppress(ValueError, OverflowError):
            yield in_year(year)


def _monthly(today: date, number: int) -> Iterator[Period]:
    for step in range(-2, 3):  # two months always hold a 31st
        with suppress(ValueError, OverflowError):
            yield periods.day(periods.shifted(today, "month", step).replace(day=number))
