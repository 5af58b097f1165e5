import pytest

from tests.memories.rules.chat import proposed, stated


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("got a gecko named reginald", "user.pets", "reginald"),
        ("vegetarian btw so no chicken recipes pls", "user.diet", "vegetarian"),
        ("coeliac here", "user.health", "coeliac"),
        ("had asthma my whole life", "user.health", "asthma"),
        ("ugh allergic to kiwi", "user.allergies", "kiwi"),
        ("been a nurse for 11 yrs", "user.job", "nurse"),
        ("born and raised in lagos", "user.notes", "lagos"),
        ("learning korean", "user.activities", "korean"),
        ("terrified of moths. spiders are fine", "user.fears", "moths"),
        ("names tom", "user.name", "tom"),
    ],
)
def test_a_message_with_no_subject_is_about_its_speaker(text, slot, value):
    assert stated(text) == [(slot, value)]


@pytest.mark.parametrize(
    "chat",
    [
        ["Miku: How is your sister?", "got laid off today"],
        ["my friend cant eat it", "allergic to kiwi"],
        ["Ada is staying over. Terrified of moths."],
        ["got a dog?"],
        ["got fired up"],
        ["live in the moment"],
        ["names please"],
    ],
)
def test_it_is_not_when_it_may_be_about_anything_else(chat):
    assert proposed(*chat) == []


def test_it_can_be_taken_back_or_corrected_like_any_other():
    [joke] = proposed("got a gecko named reginald", "Miku: Cute!", "jk")
    assert (joke.value, joke.retracts) == ("reginald", True)
    [town] = proposed("live in york", "no i meant leeds")
    assert (town.slot, town.value, town.replaces) == ("user.city", "leeds", "york")


@pytest.mark.parametrize("reply", ["jk", "no i meant mango"])
def test_what_was_about_someone_else_is_not_theirs_to_take_back_or_correct(reply):
    assert proposed("my friend cant eat it", "allergic to kiwi", "Miku: Noted.", reply) == []
