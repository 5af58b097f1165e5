import pytest

from tests.memories.rules.chat import proposed, stored


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("im so tired", "context.mood", "tired"),
        ("feeling kinda sad today", "context.mood", "sad"),
        ("I'm on the train", "context.place", "on the train"),
        ("im at work rn", "context.place", "at work"),
        ("can we talk about space?", "context.topic", "space"),
        ("i have an exam tomorrow", "context.plan", "an exam"),
    ],
)
def test_what_holds_only_for_now_is_context(text, slot, value):
    [found] = proposed(text)
    assert (found.kind, found.slot, found.value) == ("context", slot, value)


@pytest.mark.parametrize(
    "text",
    [
        "im not tired",
        "im sick of this",
        "I'm at work?",
    ],
)
def test_a_denied_or_figurative_state_is_not_context(text):
    assert stored(text) == []
