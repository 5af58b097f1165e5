import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db.models import F

from memories.inputs import MAX_TEXT
from memories.models import Message, RecallLog, Text
from tests.proxy.upstream import ask, assistant, tool_call, user
from tests.support.model_server import completion


def stored():
    return list(Message.objects.order_by("sent_at").values_list("text__body", flat=True))


def test_neither_history_nor_what_was_injected_is_stored(dm, bot):
    bot.post("/fragments", keywords=["Zorp"], text="Zorp is a moon.")
    ask(dm, {"role": "system", "content": "Be kind."}, "old words", assistant("Old."), "Zorp?")
    assert stored() == ["Zorp?", "Lovely to hear."]


def test_the_reply_carries_the_id_of_its_recall(dm):
    answer = dm.chat.completions.with_raw_response.create(model="m", messages=[user("hi there")])
    recall_id = answer.headers["X-Confidante-Recall-Id"]
    assert str(Message.objects.get(role="persona").recall_id) == recall_id
    assert RecallLog.objects.filter(pk=recall_id).exists()


def test_a_repeated_request_is_one_exchange_whose_last_reply_stands(dm, upstream):
    upstream.answer("First thoughts.", "Second thoughts.")
    ask(dm, "I live in Leeds")
    ask(dm, "I live in Leeds")
    assert stored() == ["I live in Leeds", "Second thoughts."]


def test_a_retry_that_overtakes_its_request_is_one_exchange(dm, upstream):
    both_waiting = threading.Barrier(2, timeout=30)
    upstream.usual = lambda _: f"Noted{both_waiting.wait() * ''}."
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: ask(dm, "I live in Leeds"), range(2)))
    assert stored() == ["I live in Leeds", "Noted."]


def test_the_same_words_later_in_the_chat_or_on_another_day_are_new(dm):
    ask(dm, "tell me more")
    ask(dm, "tell me more", assistant("Lovely to hear."), "tell me more")
    Message.objects.update(sent_at=F("sent_at") - timedelta(days=1))
    ask(dm, "tell me more")
    assert stored().count("tell me more") == 3


def test_a_caller_can_give_the_id_and_delete_by_it(dm, bot):
    ask(dm, "I live in Leeds", extra_headers={"X-Confidante-Message-Id": "m-1"})
    assert bot.post("/messages/delete", id="m-1")["count"] == 1


def test_a_round_of_tool_calls_is_one_turn(dm, upstream):
    upstream.answer(completion(None, "tool_calls", tool_calls=[tool_call("{}")]), "It is sunny.")
    calling = ask(dm, "how is the weather?").choices[0].message
    assert calling.tool_calls[0].function.name == "search"
    result = {"role": "tool", "tool_call_id": "call-1", "content": "sunny, 20 degrees"}
    ask(dm, "how is the weather?", calling, result)
    assert upstream.requests[1]["messages"][-1] == result
    assert stored() == ["how is the weather?", "It is sunny."]


def test_a_paused_member_is_answered_and_not_stored(dm, bot):
    bot.post("/members/pause", paused=True)
    assert ask(dm, "I live in Leeds").choices[0].message.content
    assert stored() == []


def test_an_erasure_made_while_the_model_writes_covers_the_exchange(dm, bot, upstream):
    asked, erased = threading.Event(), threading.Event()
    upstream.answer(lambda _: (asked.set(), erased.wait(30), "Leeds is lovely.")[-1])
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask, dm, "I live in Leeds")
        asked.wait(30)
        bot.post("/members/erase")
        erased.set()
    assert answer.result().choices
    assert not Text.objects.filter(body__contains="Leeds").exists()


def test_a_long_or_unstorable_reply_is_sent_whole_and_stored_as_far_as_it_can_be(dm, upstream):
    reply = "nul \x00 half \ud83d " + "word " * MAX_TEXT
    upstream.answer(reply)
    assert ask(dm, "go on at length").choices[0].message.content == reply
    assert stored()[1].startswith("nul  half ? word")
    assert len(stored()[1]) == MAX_TEXT
