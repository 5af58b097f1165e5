"""Blocks, and what a plan offers besides, when the same is said in other words."""

from unittest.mock import patch

import pytest

from memories.backends import encoder
from memories.language.masking import MASK
from memories.models import Message, SearchEntry, Tombstone
from tests.support.bot import reply
from tests.support.stores import ledger_breaks, places_holding


@pytest.fixture
def blocked(operator):
    operator.say("I have a dog", "I live in Leeds")
    for words in ("dog", "Leeds"):
        operator.forget(operator.find(words), "block")
    return operator


def stored():
    return [one.text.body for one in Message.objects.order_by("pk") if one.text.body]


@pytest.mark.parametrize("said", ["tengo un perro", "我有一只狗", "I own a puppy"])
def test_a_block_refuses_the_same_in_other_words_and_says_so(blocked, said):
    tally = blocked.post("/messages", messages=[{"id": "m", "role": "user", "text": said}])
    assert (tally["accepted"], tally["dropped"], stored()) == (0, 1, [MASK])


@pytest.mark.parametrize("said", ["tengo un gato", "I want a puppy", "i live in manchester"])
def test_a_block_lets_a_near_twin_in(blocked, said):
    blocked.say(said)
    assert stored() == [said]


def test_only_the_clause_goes_and_the_replys_echo_of_it(blocked):
    blocked.say("tengo un perro, toco el oboe", reply("¡Un perro! El oboe es precioso."))
    said, answer = (text.replace(MASK, "") for text in stored())
    assert (said, answer) == (", toco el oboe", "! El oboe es precioso.")


class TestInALongBatch:
    LONG = "The harbour was quiet that morning. " * 20

    def test_the_request_does_not_encode_it_and_no_prompt_gets_it_meanwhile(self, blocked):
        with patch.object(encoder, "encode", wraps=encoder.encode) as encode:
            blocked.send("toco el oboe", f"{self.LONG}Tengo un perro.", reply("¡Un perro!"))
            blocked.send(reply("Qué bonito perro."))
        assert [call.args for call in encode.call_args_list] == [(["toco el oboe"],)]
        prompt = blocked.prompt("perro oboe")
        assert ("perro" in prompt, "oboe" in prompt) == (False, True)
        blocked.post("/process")
        prompt = blocked.prompt("perro harbour")
        assert ("perro" in prompt, "morning. [erased]." in prompt) == (False, True)

    def test_the_pre_send_check_guards_it_meanwhile(self, blocked):
        blocked.send(self.LONG, "I was diagnosed with lupus")
        assert blocked.public.verify("How is your lupus?") == ["withheld"]

    def test_it_loses_what_a_short_one_would(self, blocked):
        answer = reply("¡Un perro! El oboe es precioso.")
        blocked.say(self.LONG, reply("Lovely."), "tengo un perro, toco el oboe", answer)
        blocked.say(self.LONG, "I own a puppy")
        left = [text.replace(MASK, "") for text in stored() if text != self.LONG]
        assert left == ["Lovely.", ", toco el oboe", "! El oboe es precioso."]
        assert places_holding("perro") == places_holding("puppy") == ledger_breaks() == []

    def test_what_was_stored_before_the_block_stays(self, operator):
        fact = operator.add("Has a dog")
        operator.send("tengo un perro")
        operator.forget(fact, "block")
        operator.post("/process")
        assert stored() == ["tengo un perro"]


def test_an_edit_cannot_bring_it_back(blocked):
    blocked.say({"id": "m", "text": "toco el oboe"})
    blocked.post("/messages/edit", id="m", text="toco el oboe. Tengo un perro.")
    assert [text.replace(MASK, "") for text in stored()] == ["toco el oboe. ."]


def test_a_block_is_one_members(blocked):
    blocked.but(user="ana", room={"id": "dm-2", "kind": "dm"}).say("tengo un perro")
    assert stored() == ["tengo un perro"]


def test_a_plain_erasure_keeps_nothing_of_the_meaning(operator):
    operator.say("I have a dog")
    operator.forget(operator.find("dog"))
    assert not SearchEntry.objects.exists()
    assert ["meanings" in stone.tell for stone in Tombstone.objects.all()] == [False]


def test_two_members_sketches_of_one_sentence_cannot_be_matched(operator):
    sketches = []
    for bot in (operator, operator.but(user="ana", room={"id": "dm-2", "kind": "dm"})):
        bot.say("I have a dog")
        bot.forget(bot.find("dog"), "block")
        sketches.append(int(bot.member.tombstones.get().tell["meanings"][0], 16))
    assert 400 < (sketches[0] ^ sketches[1]).bit_count() < 624  # of 1,024


def test_a_plan_offers_what_means_the_same_and_takes_it_only_if_ticked(operator):
    operator.say("I like coffee", "I like tea", "I play the oboe", "me encanta el café")
    fact = operator.find("coffee")
    [offer] = operator.forget(fact, dry_run=True)["also_mentions"]
    assert offer["text"] == "me encanta el café"
    operator.forget(fact, also=[offer["id"]])
    assert stored() == ["I like tea", "I play the oboe"]
