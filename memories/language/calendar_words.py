"""The words of English dates, as lookup tables and as parts of patterns."""

# Spelled out, because the calendar module's names follow the host's locale.
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
MONTHS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES, start=1)
    for spelling in (name, name[:3])
} | {"sept": 9}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Northern, by whole months: nothing in a message says which hemisphere it came from.
SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
NUMBER_NAMES = (
    *("one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
COUNTS = {name: number for number, name in enumerate(NUMBER_NAMES, start=1)} | {
    "a couple of": 2,
    "a couple": 2,
    "a few": 3,
    "few": 3,
    "several": 3,
    "an": 1,
    "a": 1,
}

MONTH = f"(?:{'|'.join(MONTHS)})"
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
SEASON = f"(?:{'|'.join(SEASON_STARTS)})"
COUNT = rf"(?:\d{{1,3}}|{'|'.join(COUNTS).replace(' ', '[ ]')})"
ORDINAL = r"(?:st|nd|rd|th)"
YEAR = r"(?:19|20)\d\d"
