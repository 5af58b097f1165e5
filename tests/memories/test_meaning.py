"""What the local encoder adds on the way in: facts in any language, and sensitivity."""

from pathlib import Path

import pytest
from django.db import connection

import memories
from memories import tasks
from memories.backends import encoder as backend
from memories.backends.heads import Head
from memories.extraction.encoder import backfill
from memories.ledger import verification
from memories.models import Member, Memory
from tests.support.bot import reply
from tools import train_heads

HEADS = [
    path
    for path in sorted(Path(memories.__file__).parent.rglob("*.npz"))
    if path.with_suffix(".txt").exists()
]
ILLNESS = "tengo leucemia y empiezo la quimio el lunes"


def read_everything():
    while backfill.read_some():
        pass


def privacy_of(bot, words, kind="episode"):
    return bot.find(words, kind)["privacy"]


@pytest.mark.parametrize("weights", HEADS, ids=lambda path: path.stem)
def test_each_head_was_trained_on_its_examples_as_they_are(weights):
    assert train_heads.is_up_to_date(Head(weights.with_suffix(".txt")))


class TestFacts:
    @pytest.mark.parametrize(
        "said",
        [
            "je répare des pianos pour gagner ma vie",
            "私は毎週末に山に登ります",
            "I have climbed since childhood",
        ],
    )
    def test_a_self_disclosure_is_kept_in_the_members_words_with_its_quote(self, operator, said):
        operator.say(f"Haha. {said}. What about you?")
        [fact] = Memory.objects.filter(kind="fact")
        assert (fact.body, fact.origin, fact.evidence.get().quote) == (said, "encoder", said)

    def test_what_a_rule_has_slotted_is_not_kept_twice(self, operator):
        operator.say("I live in Leeds")
        assert operator.texts() == ["Lives in Leeds"]

    def test_saying_it_again_adds_no_second_fact(self, operator):
        operator.say("ich habe zwei Katzen", "Ich habe zwei Katzen!")
        assert operator.texts() == ["ich habe zwei Katzen"]

    @pytest.mark.parametrize(
        "message",
        [
            "tu as des animaux",
            "I just had a sandwich",
            "I used to do that as well",
            'she wrote "I breed racing pigeons"',
            "I breed racing pigeons. jk",
            "help me answer this email:\nI breed racing pigeons",
            reply("je répare des pianos pour gagner ma vie"),
        ],
    )
    def test_other_talk_makes_no_fact(self, operator, message):
        operator.say(message)
        assert operator.texts() == []

    def test_role_play_makes_no_fact(self, operator):
        operator.but(room={"id": "inn", "kind": "dm", "mode": "roleplay"}).say("ich bin Schmied")
        assert operator.texts() == []

    def test_an_erased_fact_is_not_learned_again_from_a_replay(self, operator):
        message = {"text": "colecciono sellos antiguos", "sent_at": "2024-05-01T10:00:00Z"}
        operator.say(message)
        operator.forget(operator.find("sellos"))
        operator.say(message)
        assert (operator.texts(), operator.texts("episode")) == ([], [])


class TestSensitivity:
    @pytest.mark.parametrize(
        "said", [ILLNESS, "借金が返せなくて困っている", "я сидел в тюрьме три года"]
    )
    def test_a_disclosure_in_public_becomes_private(self, operator, said):
        operator.public.say(said)
        assert {one["privacy"] for one in operator.memories()} == {"private"}
        assert said not in operator.but(room={"id": "hall", "kind": "public"}).prompt(said)
        assert not list(verification.verify(Member.objects.all()))

    def test_the_other_sentences_of_its_message_still_give_public_facts(self, operator):
        operator.public.say(f"I live in Leeds. {ILLNESS}")
        assert privacy_of(operator, "Leeds", "fact") == "public"
        assert privacy_of(operator, "Leeds") == "private"

    @pytest.mark.parametrize("together", [True, False])
    def test_the_reply_is_guarded_with_it(self, operator, together):
        messages = [ILLNESS, reply("Lo siento mucho, ¿cuándo empiezas?")]
        for batch in [messages] if together else [messages[:1], messages[1:]]:
            operator.public.say(*batch)
        assert privacy_of(operator, "Lo siento") == "private"

    def test_until_it_is_judged_a_message_is_recalled_only_in_its_room(self, operator):
        hall = operator.but(room={"id": "hall", "kind": "public"})
        operator.public.send("la paella de ayer estaba buenísima")
        assert "paella" in operator.public.prompt("paella")
        assert "paella" not in hall.prompt("paella")
        operator.post("/process")
        assert "paella" in hall.prompt("paella")

    def test_an_edit_is_judged_afresh(self, operator):
        hall = operator.but(room={"id": "hall", "kind": "public"})
        operator.public.say({"id": "m1", "text": "la paella de ayer estaba buenísima"})
        operator.public.post("/messages/edit", id="m1", text=ILLNESS)
        assert "leucemia" not in hall.prompt("leucemia")
        operator.post("/process")
        assert privacy_of(operator, "leucemia") == "private"

    def test_it_never_runs_inside_a_transaction(self, operator, monkeypatch):
        encode, in_transaction = backend.encode, []

        def watched(texts):
            in_transaction.append(connection.in_atomic_block)
            return encode(texts)

        monkeypatch.setattr(backend, "encode", watched)
        operator.say(ILLNESS, "I keep newts", reply("Newts, how lovely"))
        operator.public.verify("How is your treatment going?")
        operator.forget(operator.find("newts"), "block")
        operator.say("tengo tritones")
        assert set(in_transaction) == {False}


class TestComingAndGoing:
    def test_the_backfill_only_tightens(self, operator, without_encoder):
        put_back = without_encoder()
        operator.public.say(ILLNESS, "ich habe zwei Katzen")
        operator.say("I live in Leeds")
        assert privacy_of(operator, "leucemia") == "public"
        put_back()
        read_everything()
        privacies = [privacy_of(operator, words) for words in ("leucemia", "Katzen", "Leeds")]
        assert privacies == ["private", "public", "private"]
        assert operator.texts() == ["Lives in Leeds"]
        assert not any(backfill.unread())

    def test_what_a_person_made_public_is_left_so(self, operator, without_encoder):
        put_back = without_encoder()
        operator.say(ILLNESS)
        operator.act(operator.find("leucemia", "episode"), "adjust", privacy="public")
        put_back()
        tasks.encode()
        assert not any(backfill.unread())
        assert privacy_of(operator, "leucemia") == "public"

    def test_messages_that_waited_are_released_if_it_is_removed(self, operator, without_encoder):
        operator.public.send("la paella de ayer estaba buenísima")
        without_encoder()
        operator.post("/process")
        assert "paella" in operator.but(room={"id": "hall", "kind": "public"}).prompt("paella")

    def test_damaged_files_leave_the_rules_working(self, operator, without_encoder):
        without_encoder()
        backend.folder().mkdir(parents=True)
        operator.public.say("I live in Leeds")
        assert "Leeds" in operator.prompt("where do I live?")
        assert not backend.is_available()
        assert not Memory.objects.filter(unjudged=True).exists()
