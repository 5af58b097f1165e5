"""Reminders and plans that are called off, moved or done."""

from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from tests.support.bot import reply, said
from tests.support.stores import ledger_breaks

PLUMBER, INTERVIEW = "remind me to call the plumber tomorrow", "I have a job interview tomorrow"


def due(bot):
    return [item for item in bot.recall("hi")["items"] if item["why"] == "due"]


@pytest.mark.parametrize(
    ("plan", "change"),
    [
        (PLUMBER, "cancel that reminder"),
        (PLUMBER, "can you cancel the plumber reminder?"),
        (PLUMBER, "no need to remind me about the plumber"),
        (PLUMBER, "I already called the plumber"),
        (INTERVIEW, "the interview got cancelled"),
        (INTERVIEW, "they called off the interview"),
        (INTERVIEW, "the interview went really well"),
    ],
)
def test_what_is_called_off_or_done_is_no_longer_due(bot, plan, change):
    bot.say(plan, reply("Noted."))
    assert len(due(bot)) == 1
    bot.say(said(change, id="change"))
    assert due(bot) == []
    bot.post("/messages/delete", id="change")
    assert len(due(bot)) == 1
    assert ledger_breaks() == []


@pytest.mark.parametrize(
    ("plan", "change"),
    [
        (PLUMBER, "move that reminder to {}"),
        (PLUMBER, "remind me on {} instead"),
        (INTERVIEW, "the interview got moved to {}"),
    ],
)
def test_what_is_moved_is_due_anew(bot, plan, change):
    day = timezone.now().date() + timedelta(days=20)
    bot.say(plan)
    bot.say(change.format(f"{day.day} {day:%B}"))
    assert due(bot) == []
    dated = [
        one for kind in ("promise", "fact") for one in bot.memories(kind=kind) if one["due_at"]
    ]
    assert [datetime.fromisoformat(one["due_at"]).date() for one in dated] == [day]


@pytest.mark.parametrize("deleted", [(20, 25), (25, 20)])
def test_deleting_what_moved_a_plan_moves_it_back(bot, deleted):
    def days_left():
        due_at = datetime.fromisoformat(bot.find("interview")["due_at"])
        return (due_at.date() - timezone.now().date()).days

    bot.say(INTERVIEW)
    for days in (20, 25):
        day = timezone.now().date() + timedelta(days=days)
        bot.say(said(f"the interview got moved to {day.day} {day:%B}", id=str(days)))
    moved = bot.find(f"{day.day} {day:%B}", "episode")
    bot.act(moved, "correct", text=f"{moved['text']}. Wish me luck.")
    bot.post("/process")
    bot.post("/messages/delete", id=str(deleted[0]))
    assert days_left() == deleted[1]
    bot.post("/messages/delete", id=str(deleted[1]))
    assert days_left() == 1
    assert ledger_breaks() == []


@pytest.mark.parametrize(
    "later",
    [
        "I haven't called the plumber",
        "I will call the plumber",
        "the plumber is off",
        "I called my mum",
        "should i cancel that reminder?",
        "the concert got cancelled",
    ],
)
def test_other_talk_leaves_it_due(bot, later):
    bot.say(PLUMBER, later)
    assert len(due(bot)) == 1
