"""Every search box ignores case and accents, and takes what is typed as plain text."""

import pytest

from memories.models import Room

ALIKE = [
    ("Café Noir", "cafe"),
    ("Cafe Noir", "CAFÉ"),
    ("Cafétéria", "cafete"),
    ("Cafe\u0301 Noir", "café n"),
    ("Thé vert", "the v"),
    ("Łódź", "lodz"),
    ("Nguyễn", "nguyen"),
    ("Straße", "straß"),
    ("Пётр", "ПЕТ"),
    ("Αθήνα", "αθην"),
    ("東京タワー", "京タ"),
    ("C++ (old) [a-z]\\", "++ (old) [a-z]\\"),
]


@pytest.mark.parametrize(("written", "typed"), ALIKE)
def test_memories_members_and_rooms_are_found(owner, bot, written, typed):
    bot = bot.public.but(user_name=f"{written} Fan")
    bot.say("good morning to you")
    kept = bot.add(f"Likes {written}")["id"]
    other = bot.add("Keeps bees")["id"]
    Room.objects.update(name=f"{written} Room")

    found = owner.get(owner.url("memories"), {"q": typed}).text
    assert kept in found
    assert other not in found
    assert f"{written} Fan" in owner.read("members", q=typed)
    assert f"{written} Room" in owner.read("rooms", q=typed)


@pytest.mark.parametrize("typed", [".*", "S.ims", "[s]wims", "(", "\\w"])
def test_what_is_typed_is_no_pattern(owner, bot, typed):
    bot.add("Swims daily")
    assert "Swims daily" not in owner.read("memories", q=typed)
    assert "Sam" not in owner.read("members", q=typed)
