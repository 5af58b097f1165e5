from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from memories.language.dates import date_said, due_said, periods_named

WEDNESDAY = datetime(2024, 3, 6, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("yesterday", "2024-03-05"),
        ("the day before yesterday", "2024-03-04"),
        ("this morning", "2024-03-06"),
        ("2 days ago", "2024-03-04"),
        ("on Friday", "2024-03-01"),
        ("last Wednesday", "2024-02-28"),
        ("last Tues", "2024-03-05"),
        ("last week", "2024-02-29"),
        ("on the 15th", "2024-02-15"),
        ("3 May", "2023-05-03"),
        ("March 3rd, 2021", "2021-03-03"),
        ("2023-12-01", "2023-12-01"),
    ],
)
def test_an_event_is_dated_back_from_the_message(text, day):
    assert date_said(f"it happened {text}", WEDNESDAY) == date.fromisoformat(day)


@pytest.mark.parametrize(
    "text",
    [
        "tomorrow",
        "last year",
        "a year ago today",
        "feb 30",
    ],
)
def test_what_is_ahead_rough_or_impossible_dates_no_event(text):
    assert date_said(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("tonight", "2024-03-06T23:59:59Z"),
        ("tmrw", "2024-03-07T23:59:59Z"),
        ("on fri", "2024-03-08T23:59:59Z"),
        ("on Wednesday", "2024-03-13T23:59:59Z"),
        ("this weekend", "2024-03-10T23:59:59Z"),
        ("in two weeks", "2024-03-20T23:59:59Z"),
        ("by the end of the month", "2024-03-31T23:59:59Z"),
        ("in 2 hours", "2024-03-06T14:00:00Z"),
        ("in 20 mins", "2024-03-06T12:20:00Z"),
    ],
)
def test_a_due_date_is_the_end_of_the_time_named(text, due):
    assert due_said(f"I will do it {text}", WEDNESDAY) == datetime.fromisoformat(due)


def test_nothing_is_due_in_the_past():
    assert due_said("about what you said yesterday", WEDNESDAY) is None


def test_days_are_counted_in_the_senders_offset():
    sent_at = datetime.fromisoformat("2024-03-01T00:30+09:00")
    assert date_said("I adopted a gecko yesterday", sent_at) == date(2024, 2, 29)
    assert due_said("tomorrow", sent_at) == datetime.fromisoformat("2024-03-02T23:59:59+09:00")


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what did I do in June?", "2023-06-01", "2023-06-30"),
        ("what will I do in June?", "2024-06-01", "2024-06-30"),
        ("last summer", "2023-06-01", "2023-08-31"),
        ("in 2019", "2019-01-01", "2019-12-31"),
        ("the first week of May 2023", "2023-05-01", "2023-05-07"),
        ("the last 3 days", "2024-03-03", "2024-03-06"),
    ],
)
def test_a_period_is_an_inclusive_range(text, first, last):
    assert periods_named(text, WEDNESDAY) == [(date.fromisoformat(first), date.fromisoformat(last))]


@pytest.mark.parametrize(
    "text",
    [
        "I may go",
        "my friend June",
        "we march on",
        "I sat in the sun",
        "i have 2000 coins",
        "on the 3rd floor",
    ],
)
def test_words_that_only_look_like_dates_name_no_period(text):
    assert periods_named(text, WEDNESDAY) == []


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("call mum tomorrow at 5", "03-29 17:00 +0200"),
        ("tomorrow morning at 6", "03-29 06:00 +0200"),
        ("at 9", "03-28 21:00 +0100"),
        ("at 9am", "03-29 09:00 +0200"),
        ("tomorrow at 9", "03-29 09:00 +0200"),
        ("on monday at half past five", "03-30 17:30 +0200"),
        ("friday 18:45", "04-03 18:45 +0200"),
        ("at noon", "03-28 12:00 +0100"),
        ("in 24 hours", "03-29 11:00 +0200"),
        ("buy 2 tickets tomorrow", "03-29 23:59 +0200"),
        ("mañana a las 5", "03-29 17:00 +0200"),
        ("el lunes a las 6 de la mañana", "03-30 06:00 +0200"),
        ("demain à 17h30", "03-29 17:30 +0200"),
        ("um 8 am Montag", "03-30 08:00 +0200"),
        ("明天下午三点半", "03-29 15:30 +0200"),
        ("내일 5시에", "03-29 17:00 +0200"),
    ],
)
def test_an_hour_is_kept_on_the_senders_clock_though_it_changes_overnight(text, due):
    saturday = datetime(2026, 3, 28, 10, tzinfo=ZoneInfo("Europe/Berlin"))
    assert f"{due_said(text, saturday):%m-%d %H:%M %z}" == due


@pytest.mark.parametrize(
    ("text", "day"),
    [("05.01.2024", 5), ("21/1/2024", 21), ("1/21/2024", 21), ("5/1/2024", None)],
)
def test_a_date_in_figures_is_read_where_it_has_one_reading(text, day):
    named = periods_named(f"what did I do on {text}?", datetime(2024, 6, 1, tzinfo=ZoneInfo("UTC")))
    assert named == ([(date(2024, 1, day),) * 2] if day else [])
