from datetime import date

import pytest

from tests.memories.rules.chat import proposed, stored


@pytest.mark.parametrize("speaker", ["", "Miku: "])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("I’ll remember to ask about your interview on Friday", "promise"),
        ("We stayed up until 3 AM debugging that Discord bot", "shared_experience"),
        ("Every time you say ‘it works on my machine’ I pretend to cry", "recurring_joke"),
        (
            "We were building a Discord bot together — the music module is half done",
            "unfinished_activity",
        ),
        (
            "You went from a stranger to someone I genuinely look forward to talking to",
            "relationship_progression",
        ),
        ("We agreed I would use a more casual tone with you", "persistent_decision"),
        ("I promise you a riddle", "promise"),
        ("i promise ill go to bed early", "promise"),
        ("You and I solved the riddle last night", "shared_experience"),
        ("the goose is our inside joke", "recurring_joke"),
        ("we havent finished the story yet", "unfinished_activity"),
        ("ur my best friend", "relationship_progression"),
        ("lets always start with a riddle", "persistent_decision"),
    ],
)
def test_either_speaker_can_make_each_kind_of_history(speaker, text, kind):
    assert {found.kind for found in stored(speaker + text)} == {kind}


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("Miku: I'll bring you a riddle", "Miku promised to bring the user a riddle"),
        ("ill send u the draft on friday", "The user promised to send Miku the draft"),
        ("Miku: I promise I won't tell anyone.", "Miku promised not to tell anyone"),
    ],
)
def test_a_promise_says_who_made_it(line, text):
    assert [found.text for found in proposed(line)] == [text]


@pytest.mark.parametrize(
    ("line", "due"),
    [
        ("Miku: I'll remember to ask about your interview on Friday", date(2024, 3, 8)),
        ("Miku: Tomorrow I'll tell you a riddle", date(2024, 3, 7)),
        ("lets finish the story next week", date(2024, 3, 17)),
        ("Miku: I owe you a riddle", None),
    ],
)
def test_there_is_a_due_date_where_one_was_said(line, due):
    [found] = proposed(line)
    assert (found.due_at and found.due_at.date()) == due


@pytest.mark.parametrize(
    ("line", "kind", "value"),
    [
        ("Miku: Here's the riddle I promised", "promise", "the riddle"),
        ("Miku: As promised, here is your riddle: what has keys?", "promise", "riddle"),
        ("we finally finished the bot!", "unfinished_activity", "the bot"),
        ("the music module is done", "unfinished_activity", "the music module"),
    ],
)
def test_what_is_done_is_closed(line, kind, value):
    [found] = proposed(line)
    assert (found.kind, found.value, found.closes) == (kind, value, True)


def test_the_member_can_reminisce_in_a_question():
    [found] = proposed("remember when we wrote that poem yesterday?")
    assert (found.text, found.occurred_on) == (
        "The user and Miku wrote that poem",
        date(2024, 3, 5),
    )


@pytest.mark.parametrize(
    "text",
    [
        "Miku: I'll always be here for you.",
        "Miku: I'll give you an example.",
        "Miku: I'll write you a poem! Roses are red, violets are blue, and so on.",
        "Miku: If you like, I'll remind you tomorrow",
        "Miku: I promise it's not that hard!",
        "i cant promise anything",
        "I'll let you know how it went",
        "I'll make sure to have a good weekend",
        "I'll keep my fingers crossed for you",
        "my friends came over. we stayed up all night",
        "we agreed to split the rent",
        "my team is late. we need to finish the report",
    ],
)
def test_pleasantries_and_other_company_are_not_history(text):
    assert stored(text) == []
