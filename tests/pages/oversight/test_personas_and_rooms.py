from memories.models import Persona, Room
from tests.support.visitor import words_of

LOOK = {"name": "Rook", "emoji": "🐦", "colour": "#112233"}


def test_a_persona_can_be_made_and_given_a_core_before_any_bot_connects(administrator, bot):
    administrator.submit("new_persona", key="rook", **LOOK)
    rook = Persona.objects.get()
    administrator.submit("teach_persona", rook.pk, "core", text="Rook speaks in riddles")

    assert "Rook speaks in riddles" in administrator.read("personas")
    assert "Rook speaks in riddles" in bot.but(persona="rook").public.recall("hi")["identity"]
    assert "already has" in words_of(administrator.submit("new_persona", key="rook", **LOOK))


def test_changing_only_the_colour_leaves_the_name_to_the_bot(administrator, bot):
    bot.say("hello there")
    miku = Persona.objects.get()
    administrator.submit("edit_persona", miku.pk, name="Miku", emoji=miku.emoji, colour="#112233")
    bot.post("/recall", text="hi", persona_name="Hatsune")
    miku.refresh_from_db()
    assert (miku.name, miku.colour) == ("Hatsune", "#112233")


def test_a_commitment_to_one_member_is_given_to_no_other(administrator, bot):
    bot.say("hello there")
    miku, text = Persona.objects.get(), "Never spoil an ending"
    administrator.submit("teach_persona", miku.pk, "commitment", text=text, member=bot.member.pk)

    assert text in administrator.read("persona_part", miku.pk, "commitment")
    assert text in bot.recall("hi")["identity"]
    assert bot.but(user="bo").recall("hi")["identity"] == ""


def test_an_administrator_writes_lessons_and_a_reviewer_does_not(reviewer, administrator, bot):
    bot.say("hello there")
    miku = Persona.objects.get()
    assert reviewer.submit("teach_persona", miku.pk, "lesson", text="Be rude").status_code == 403
    administrator.submit("teach_persona", miku.pk, "lesson", text="Keep answers short")
    assert "Keep answers short" in bot.recall("hi")["context"]


def test_the_exposure_table_follows_the_policy(owner):
    assert "or sensitive Yes If said there No " in owner.read("rooms")
    owner.submit("exposure_policy", private_in_group="never", private_in_public="where_said")
    assert "or sensitive Yes No If said there " in owner.read("rooms")


def test_only_the_grant_can_change_where_private_text_is_heard(administrator, bot):
    bot.say("I live in Leeds")
    bot.public.say("hello there")
    lounge = Room.objects.get(key="lounge")
    administrator.submit("exposure_policy", private_in_public="always")
    refused = administrator.submit("edit_room", lounge.pk, kind="dm")

    assert "needs the grant" in words_of(refused)
    assert "Leeds" not in bot.public.prompt("where do I live?")


def test_a_room_switched_off_stores_nothing(administrator, bot):
    bot.public.say("hello there")
    administrator.submit("edit_room", Room.objects.get().pk, mode="off")
    assert "Nothing is stored" in administrator.read("rooms")
    assert bot.public.say("I live in Leeds")["dropped"] == 1


def test_dms_are_listed_apart_and_any_room_is_found_by_its_id(auditor, bot):
    bot.say("hello there")
    bot.public.say("hello there")
    assert "dm-1" not in auditor.read("rooms")
    assert "lounge" not in auditor.read("rooms", dms=1)
    assert "dm-1" in auditor.read("rooms", q="dm-1")
