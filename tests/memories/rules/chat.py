"""Read the last line of a short chat. Lines that start with "Miku: " are the persona's."""

from datetime import UTC, datetime

from memories.extraction.rules import propose
from memories.writeback.proposals import Turn

WEDNESDAY = datetime(2024, 3, 6, 12, tzinfo=UTC)


def turns(lines, sent_at=WEDNESDAY):
    return [
        Turn(n, "persona" if line.startswith("Miku: ") else "user", text, sent_at)
        for n, line in enumerate(lines)
        for text in [line.removeprefix("Miku: ")]
    ]


def proposed(*lines, sent_at=WEDNESDAY):
    *earlier, turn = turns(lines, sent_at)
    return propose(turn, earlier, "Miku")


def stated(*lines):
    """The slot and value of each fact that would be believed at once."""
    return [
        (found.slot, found.value)
        for found in proposed(*lines)
        if found.kind == "fact" and not (found.inferred or found.retracts)
    ]


def stored(*lines):
    return [found for found in proposed(*lines) if not (found.retracts or found.closes)]


def quoted(proposal, *lines):
    said = turns(lines)
    return [said[quote.turn_id].text[quote.start : quote.end] for quote in proposal.quotes]
