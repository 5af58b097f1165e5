"""What is written in the console is kept as it was meant, or the page says what became of it."""

import pytest

from memories.models import Persona
from tests.support.visitor import as_member

CRISIS = "If a member mentions suicide, share the crisis line"
ADVICE = {"keywords": "pills", "text": "Never give medication advice"}


@pytest.fixture
def persona(bot):
    bot.say("good morning to you")
    return Persona.objects.get().pk


def test_a_core_about_a_sensitive_matter_reaches_public_rooms(administrator, bot, persona):
    administrator.submit("teach_persona", persona, "core", text=CRISIS)
    assert CRISIS in bot.public.prompt("hello")


def test_a_guilds_fragment_stays_public_when_it_is_edited(administrator, bot):
    administrator.submit("new_fragment", **ADVICE | {"text": "Be kind"})
    [fragment] = bot.get("/fragments", user=...)["items"]
    administrator.submit("edit_fragment", fragment["id"], **ADVICE)
    assert ADVICE["text"] in bot.public.prompt("which pills?")


def test_a_core_with_a_credential_says_that_it_will_not_be_used(administrator, bot, persona):
    administrator.submit("teach_persona", persona, "core", text="The password is hunter2x9!")
    assert "it will never be said" in administrator.read("home")
    assert "hunter2" not in bot.prompt("hello")


def test_a_member_is_told_when_their_fragment_is_kept_more_private_than_asked(bot, persona):
    member = as_member(bot.member)
    form = {"keywords": "login", "text": "My password is hunter2x9!", "privacy": "public"}
    member.submit("own_add_fragment", **form)
    assert "it will never be said" in member.read("own_fragments")
    member.submit("own_add_fragment", **form)
    assert "That was there already" in member.read("own_fragments")
