"""Restoring an old backup does not loosen what was edited, hidden, restricted or revoked since."""

import json

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from governance.access import accounts, actors, keys, links, staff
from governance.models import ApiKey, Import, Membership, Receiver
from governance.operations import undo
from governance.watching.sending import receivers
from memories.errors import InvalidError
from memories.models import Event, Room
from memories.scope import guild_for
from tests.community.rooms import Community
from tests.support.bot import PUBLIC, reply, said
from tests.support.stores import places_holding
from tests.support.visitor import Visitor, on_staff
from tests.transfer.samples import channel, post

SYSTEM = actors.system()
PASSWORD = "a long walk by the river"
ASKED = "where do I live? Northport?"


def states(bot):
    listed = bot.memories(status="all")
    return {one["id"]: (one["status"], one["privacy"], one["min_closeness"]) for one in listed}


@pytest.mark.parametrize("extracted", [True, False])
@pytest.mark.parametrize(
    ("edits", "left"),
    [
        (["My neighbour is kind. I have a cat called Fleur"], None),
        (["My neighbour Jo is kind. I have a cat called Fleur"], "██"),
        (
            [
                "Well! My neighbour Zebedee is kind. I have a cat called Fleur",
                "Well! My neighbour is kind. I have a cat called Fleur",
            ],
            "█████",
        ),
    ],
)
def test_a_name_that_was_edited_out_stays_out(bot, backup, settings, extracted, edits, left):
    first = said("My neighbour Zebedee is kind. I have a cat called Fleur", id="m1")
    (bot.say if extracted else bot.send)(first, reply("Zebedee sounds nice."))
    go_back = backup()
    bot.post("/process")
    for text in edits:
        bot.post("/messages/edit", id="m1", text=text)

    go_back()
    bot.post("/process")

    assert places_holding("zebedee") == []
    assert "Fleur" in bot.prompt("what is my cat called?")
    stored = bot.member.messages.get(external_id="m1").text.body
    assert stored.endswith("is kind. I have a cat called Fleur")
    assert (len(stored), stored.count("█")) == (len(edits[-1]), len(left or ""))
    assert "neighbour" not in settings.ERASURE_JOURNAL.read_text()


def test_an_edit_reaches_a_later_reply_that_was_given_the_words(bot, backup):
    bot.say(said("My telescope is called Zebedee", id="m1"))
    asked = "What is the telescope called?"
    bot.say(asked, reply("That would be Zebedee.", recall_id=bot.recall(asked)["recall_id"]))
    go_back = backup()

    bot.post("/messages/edit", id="m1", text="Never mind, friends")
    assert places_holding("zebedee") == []
    go_back()
    assert places_holding("zebedee") == []


def test_an_erasure_masks_the_message_of_its_own_room_only(bot, backup):
    bot.public.say(said("The regatta starts at noon and ends at dusk", id="1"))
    bot.say(said("I live in Northport and I have a cat called Fleur", id="1"))
    go_back = backup()
    bot.forget(bot.find("Northport"))
    left = bot.texts("episode")

    go_back()

    assert bot.texts("episode") == left
    assert "The regatta starts at noon and ends at dusk" in left


def test_another_members_paraphrase_is_masked_though_the_backup_lacks_its_link(operator, backup):
    community = Community(operator).share("room")
    community.talk("Ann: I am expecting a baby in the spring")
    asked = "Any news from Ann about spring?"
    recall_id = community.bob.recall(asked)["recall_id"]
    community.bob.send(asked, reply("She is pregnant.", recall_id=recall_id))
    go_back = backup()
    community.bob.post("/process")
    community.ann.post("/members/erase", persona=None)
    assert places_holding("pregnant") == []

    go_back()

    assert places_holding("pregnant") == []


def test_what_staff_hid_stays_theirs_to_bring_back(bot, operator, backup):
    theirs, own = bot.add("Keeps newts"), bot.add("Plays the oboe")
    go_back = backup()
    operator.forget(theirs, "hide")
    bot.forget(own, "hide")

    go_back()

    bot.act(theirs, "unhide", expect=403)
    bot.act(own, "unhide", expect=200)


def test_an_edit_that_the_backup_holds_is_not_made_twice(bot, backup):
    bot.say(said("Zebedee and I sail on Sundays", id="m1"))
    bot.post("/messages/edit", id="m1", text="Barnaby and I sail on Sundays")

    assert backup()().others == 0
    assert bot.texts("episode") == ["Barnaby and I sail on Sundays"]


def test_an_erasure_after_an_edit_masks_the_right_words(bot, backup):
    bot.say(said("I live in Northport and I have a cat called Fleur", id="m1"))
    go_back = backup()
    bot.post("/messages/edit", id="m1", text="I have a cat called Fleur and I live in Northport")
    bot.post("/process")
    bot.forget(bot.find("Northport"))
    left = bot.texts("episode")

    go_back()

    assert bot.texts("episode") == left
    assert places_holding("northport") == []


ACTS = {
    "hide": lambda bot, fact: bot.forget(fact, "hide"),
    "restrict": lambda bot, fact: bot.act(fact, "adjust", privacy="secret"),
    "correct": lambda bot, fact: bot.act(fact, "correct", text="Lives in Eastvale"),
    "correct the message": lambda bot, fact: bot.act(
        bot.find("I live", kind="episode"), "correct", text="I live in Eastvale"
    ),
    "ask in chat": lambda bot, fact: bot.say("Please forget that I live in Northport"),
}


@pytest.mark.parametrize("extracted", [True, False])
@pytest.mark.parametrize("act", ACTS)
def test_what_left_recall_stays_out_of_it(bot, backup, act, extracted):
    (bot.say if extracted else bot.send)("I live in Northport", reply("Northport sounds lovely!"))
    bot.send("I have a cat called Fleur")
    go_back = backup()
    bot.post("/process")
    ACTS[act](bot, bot.find("Northport"))

    go_back()
    bot.post("/process")

    assert "Northport" not in bot.prompt(ASKED)
    assert "Fleur" in bot.prompt("what is my cat called?")
    assert places_holding("eastvale") == []


def test_a_corrected_fact_comes_back_hidden_and_can_be_used_again(bot, backup):
    bot.say("I live in Northport")
    go_back = backup()
    ACTS["correct"](bot, bot.find("Northport"))

    go_back()

    bot.act(bot.find("Northport", status="hidden"), "unhide")
    assert {status for status, *_ in states(bot).values()} == {"active"}


@pytest.mark.parametrize("backed_up", ["before", "between", "after"])
@pytest.mark.parametrize(
    ("act", "undoing"),
    [("hide", {"verb": "unhide"}), ("restrict", {"verb": "adjust", "privacy": "private"})],
)
def test_an_act_that_was_undone_stays_undone(bot, backup, act, undoing, backed_up):
    bot.say("I live in Northport", reply("Northport sounds lovely!"))
    fact, backups = bot.find("Northport"), {"before": backup()}
    ACTS[act](bot, fact)
    backups["between"] = backup()
    bot.act(fact, **undoing)
    backups["after"], expected = backup(), states(bot)

    backups[backed_up]()

    assert states(bot) == expected
    assert "Northport" in bot.prompt(ASKED)


def test_restoring_twice_writes_nothing_more_to_the_journal_or_the_ledger(bot, backup, settings):
    bot.say("I live in Northport")
    go_back = backup()
    bot.forget(bot.find("Northport"), "hide")
    bot.post("/members/pause", paused=True)
    written = settings.ERASURE_JOURNAL.read_bytes()

    assert go_back().others == 2
    events = Event.objects.count()
    assert backup()().others == 0

    assert (settings.ERASURE_JOURNAL.read_bytes(), Event.objects.count()) == (written, events)


def test_an_undone_import_stays_undone_and_may_come_again(operator, backup, tmp_path):
    file = tmp_path / "channel.json"
    file.write_text(json.dumps(channel(post("1", "sam", "I have a dog named Fleur"))))

    def bring():
        call_command("import", "discord", str(file), "--guild", "g", "--persona", "miku")
        operator.post("/process")

    bring()
    go_back = backup()
    undo.undo(SYSTEM, guild_for("g"), Import.objects.get().pk)

    go_back()

    assert places_holding("fleur") == []
    assert Import.objects.get().state == "undone"
    bring()
    assert operator.find("Fleur")


def test_a_revoked_key_stays_revoked(bot, operator, backup):
    go_back = backup()
    keys.revoke(SYSTEM, ApiKey.objects.get(role="bot").pk)
    keys.revoke(SYSTEM, keys.create(SYSTEM, name="newer", role="bot")[0].pk)

    go_back()

    bot.post("/recall", expect=401, text="hello")
    operator.post("/recall", expect=200, text="hello")


@pytest.mark.parametrize(
    ("edited", "stays"), [("my landlord evicted me", True), ("nice weather for me", False)]
)
def test_an_edit_reaches_the_replies_that_it_did_before(bot, backup, edited, stays):
    bot.say(said("my lanldord evictd me", id="m"), reply("Losing your home is awful."))
    go_back = backup()
    bot.post("/messages/edit", id="m", text=edited)
    go_back()
    assert bool(places_holding("Losing your home")) == stays


def test_a_removed_webhook_stays_removed(operator, backup, settings):
    settings.WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]
    removed, kept = (
        operator.post("/webhooks", url=f"http://127.0.0.1/{path}", events=["reminder.due"])["id"]
        for path in ("removed", "kept")
    )
    go_back = backup()
    receivers.remove(SYSTEM, Receiver.objects.get(pk=removed))

    go_back()

    assert [str(one.pk) for one in Receiver.objects.all()] == [kept]


def test_staff_keep_only_the_access_that_they_had_last(backup):
    guild = guild_for("g")
    for role in ("administrator", "reviewer"):
        on_staff(guild, role, sees_private=True)
    go_back = backup()
    demoted, removed = Membership.objects.order_by("role")
    staff.change_role(SYSTEM, demoted, role="auditor", sees_private=False)
    staff.remove(SYSTEM, removed)
    accounts.require_second_factor(SYSTEM, required=True)

    go_back()

    assert list(Membership.objects.values_list("role", "sees_private")) == [("auditor", False)]
    assert accounts.requires_second_factor()


def test_a_password_that_was_replaced_does_not_work_again(backup):
    user = User.objects.create_superuser("owner", password=PASSWORD)
    before, new = backup(), "a short run uphill"
    link = links.for_recovery(SYSTEM, user)
    Visitor().post(link, {"new_password1": new, "new_password2": new})
    after = backup()

    assert before().without_password == ["owner"]
    assert not User.objects.get().has_usable_password()
    assert after().without_password == []
    assert User.objects.get().check_password(new)


def test_settings_rooms_and_closeness_stay_as_they_were_set(operator, backup, settings):
    operator.post("/settings", settings={"community_memory": "guild"})
    operator.post("/members/relationship", closeness="close")
    go_back = backup()
    guidance = "Never remember Zebedee"
    operator.post("/settings", settings={"community_memory": None, "extraction_guidance": guidance})
    operator.post("/rooms", id=PUBLIC["id"], kind="group", mode="off")
    operator.post("/members/relationship", closeness="stranger")

    go_back()

    assert guild_for("g").settings == {}
    assert [Room.objects.get(key=PUBLIC["id"]).mode] == ["off"]
    assert operator.get("/members/relationship", persona="miku")["closeness"] == "stranger"
    assert "Zebedee" not in settings.ERASURE_JOURNAL.read_text()


def test_a_journal_with_an_unknown_kind_of_entry_is_refused_and_nothing_changes(
    bot, backup, settings
):
    go_back = backup()
    bot.say("I live in Northport")
    settings.ERASURE_JOURNAL.write_text('{"target": "something new"}')

    with pytest.raises(InvalidError, match="newer version"):
        go_back()
    assert bot.find("Northport")
