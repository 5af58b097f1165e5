"""The time of day that a sentence names."""

from datetime import time

import regex

from memories.language.calendar_words import NUMBER_NAMES
from memories.language.lists import read_words

HOURS = {name: hour for hour, name in enumerate(NUMBER_NAMES, start=1)}
HOURS |= {name: hour for hour, name in enumerate("一二三四五六七八九十", start=1)} | {"两": 2}
PARTS = {"half past": 30, "half": 30, "quarter past": 15, "quarter to": -15}
NAMED = {"noon": time(12), "midday": time(12), "midnight": time(23, 59)}
FIRST_WAKING_HOUR = 7  # "at 5" is in the afternoon, and "at 9" in the morning

CLOCK = regex.compile(
    rf"""
      \b (?P<named> {"|".join(NAMED)} ) \b
    | (?P<at> \b (?: at | around | a\ las? | à | às | um | alle | om | в | jam | saat )\  | @\ ? )?
      (?: (?P<part> \L<parts> )\ )?
      (?<![\d:.a-z十]) (?P<hour> \d\d? | \L<hours> ) (?: [:.h] (?P<minute> [0-5]\d ) )?
      (?: \ ? (?P<half> [ap] )\.?m\b (?!\ (?: montag | \w+tag | mittwoch ))
        | \ ? (?P<unit> (?: h | uhr | uur | o['’]?clock )\b | [点點時시] (?! [间間간] ) )
          \ ? (?: (?P<minute> [0-5]?\d ) [分분] | (?P<and_a_half> [半반] ) )?
        | (?! [\w%] | [.,:/]\d ) )
    """,
    regex.VERBOSE,
    parts=PARTS,
    hours=HOURS,
)
LISTED = r"(?<![\p{Latin}\p{Cyrillic}])\L<words>(?![\p{Latin}\p{Cyrillic}])"
AFTERNOON = regex.compile(LISTED, words=read_words("afternoon"))
FORENOON = regex.compile(LISTED, words=read_words("forenoon"))


def times_meant(lowered: str) -> list[time]:
    """What the first time named may mean, the likelier first."""
    for match in CLOCK.finditer(lowered):
        if match["named"]:
            return [NAMED[match["named"]]]
        hour = HOURS.get(match["hour"]) or int(match["hour"])
        is_a_time = match["at"] or match["half"] or match["unit"] or ":" in match[0]
        if is_a_time and hour < 24:
            minutes = int(match["minute"] or 30 * bool(match["and_a_half"]))
            minutes += PARTS.get(match["part"], 0)
            return [time(*divmod((60 * one + minutes) % 1440, 60)) for one in _hours(hour, match)]
    return []


def _hours(hour: int, match: regex.Match[str]) -> list[int]:
    early, late = hour % 12, hour % 12 + 12
    if hour > 12 or (match["hour"].startswith("0") and not match["half"]):
        return [hour]
    if match["half"]:
        return [early if match["half"] == "a" else late]
    if AFTERNOON.search(match.string):
        return [late]
    if FORENOON.search(match.string):
        return [early]
    return [early, late] if early >= FIRST_WAKING_HOUR else [late]
