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
