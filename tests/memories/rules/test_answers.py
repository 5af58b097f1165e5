import pytest

from tests.memories.rules.chat import proposed, quoted, stated


@pytest.mark.parametrize(
    ("question", "answer", "slot", "value"),
    [
        ("Do you live in Leeds?", "yes", "user.city", "Leeds"),
        ("Do you like jazz?", "yeah lol", "user.likes", "jazz"),
        ("That's lovely! Do you have a dog?", "yep", "user.pets", "dog"),
        ("Are you allergic to peanuts?", "Yes, I am.", "user.allergies", "peanuts"),
        ("Where do you live?", "leeds, you?", "user.city", "leeds"),
        ("What's your name?", "im sam", "user.name", "sam"),
        ("How old are you?", "24", "user.age", "24"),
        ("What's your favourite drink?", "coffee", "user.favourite.drink", "coffee"),
        ("Do you have any allergies?", "yeah peanuts", "user.allergies", "peanuts"),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, answer, slot, value):
    assert stated(f"Miku: {question}", answer) == [(slot, value)]


def test_a_bare_yes_is_quoted_first_and_its_question_second():
    chat = ["Miku: Lovely. Do you live in Leeds?", "yes"]
    [found] = proposed(*chat)
    assert quoted(found, *chat) == ["yes", "Do you live in Leeds"]


def test_a_bare_no_retracts_what_was_asked():
    [found] = proposed("Miku: Do you still live in Leeds?", "not anymore")
    assert (found.slot, found.value, found.retracts) == ("user.city", "Leeds", True)


def test_a_yes_does_not_answer_the_members_own_question():
    assert proposed("Do you live in Leeds?", "yes") == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Do you like tea or coffee?", "yes"),
        ("Do you like jazz? Do you like rock?", "yes"),
        ("Do you like my hat?", "yes"),
        ("Do you have any allergies?", "yes"),
        ("Do you want a story?", "yes"),
        ("Do you like jazz?", "yes?"),
        ("Where do you live?", "why do you ask"),
        ("Where do you live?", "not telling"),
    ],
)
def test_an_unclear_answer_says_nothing(question, answer):
    assert proposed(f"Miku: {question}", answer) == []
