"""Stored words on every page: only for those who may read them, and only ever as text."""

import re

import pytest

from governance.queries.continuity import Failure
from memories.models import Memory
from tests.support.bot import reply
from tests.support.visitor import MARKUP, as_member, on_staff

OF_A_MEMORY = ["memory", "memory_timeline", "memory_evidence"]
OF_A_MEMORY += ["correct_memory", "adjust_memory", "forget_memory"]
PRIVATE_WORDS = re.compile("Zennor|Nora|quince|Hull|riddle", re.IGNORECASE)


def everything_shown(visitor, member):
    pages = [("home",), ("members",), ("pick_member",), ("add_memory",)]
    pages += [("member", member.pk), ("erase_member", member.pk), ("member_link", member.pk)]
    pages += [("continuity", failure) for failure in Failure.values]
    ids = list(Memory.objects.values_list("pk", flat=True))
    pages += [(name, pk) for pk in ids for name in OF_A_MEMORY]
    answers = [visitor.get(visitor.url(*page)) for page in pages]
    answers.append(visitor.get(visitor.url("memories"), {"kind": "any", "status": "any"}))
    answers.append(visitor.submit("bulk_memories", action="unprotect", selected=ids))
    return "".join(answer.text for answer in answers)


@pytest.fixture
def confided(bot):
    bot.say("My sister Nora lives in Zennor", reply("I promise to bring you a riddle"))
    recall_id = bot.recall("where does my sister live?")["recall_id"]
    bot.say(reply("She is in Zennor", recall_id=recall_id))
    moved = bot.act(bot.find("Zennor"), "correct", text="Sister lives in Hull", reason="quince")
    bot.public.say("I work as a baker", reply("Your sister lives in Hull"))
    return moved


@pytest.mark.parametrize("role", ["administrator", "reviewer", "auditor"])
def test_without_the_grant_no_page_shows_private_words(bot, guild, confided, role):
    shown = everything_shown(on_staff(guild, role), bot.member)
    assert "Works as a baker" in shown
    # What the persona blurted out in a public room is no longer private.
    assert PRIVATE_WORDS.findall(shown.replace("Your sister lives in Hull", "")) == []


def test_with_the_grant_the_same_pages_show_them(bot, guild, confided):
    shown = everything_shown(on_staff(guild, "auditor", sees_private=True), bot.member)
    assert {word.lower() for word in PRIVATE_WORDS.findall(shown)} == {
        *PRIVATE_WORDS.pattern.lower().split("|")
    }


def test_without_the_grant_a_search_cannot_confirm_a_guess(bot, administrator, confided):
    for narrowed in ({}, {"member": bot.member.pk}):
        right, wrong = (
            administrator.read("memories", q=guess, kind="any", status="any", **narrowed)
            for guess in ("Zennor", "Truro")
        )
        assert right == wrong


def test_without_the_grant_text_cannot_be_made_public_to_read_it(administrator, confided):
    answer = administrator.submit("bulk_memories", action="public", selected=confided["id"])
    assert "needs the grant" in answer.text
    assert "Hull" not in answer.text + administrator.read("memory", confided["id"])


def test_markup_in_any_text_or_name_stays_text(bot, guild, owner):
    room = {"id": MARKUP, "kind": "public", "name": MARKUP}
    bot = bot.but(user=MARKUP, user_name=MARKUP, persona=MARKUP, room=room)
    bot.say(f"I have a dog named Fleur {MARKUP}")
    bot.act(bot.add(f"Likes {MARKUP}"), "correct", text=f"{MARKUP} is liked", reason=MARKUP)
    bot.post("/fragments", keywords=[MARKUP], text=MARKUP)
    guild.name = MARKUP
    guild.save()
    guild.personas.update(emoji="<img src=x>", colour='"><img ')

    member = as_member(bot.member)
    own = [
        (f"own_{name}",) for name in ("facts", "messages", "fragments", "controls", "add_fragment")
    ]
    own += [("own_memory", pk) for pk in Memory.objects.values_list("pk", flat=True)]
    shown = everything_shown(owner, bot.member) + owner.get("/guilds/").text
    shown += "".join(member.get(member.url(*page)).text for page in own)
    assert "&lt;img src=x" in shown
    assert not re.search('<img (?!src="/static/)', shown, re.IGNORECASE)


def test_private_evidence_is_refused_with_the_reason_and_the_remedy(guild, confided):
    reviewer = on_staff(guild, "reviewer")
    refused = reviewer.get(reviewer.url("memory_evidence", confided["id"]))
    assert refused.status_code == 403
    assert "lacks the grant to see private text" in refused.text
