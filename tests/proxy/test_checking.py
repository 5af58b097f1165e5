import json
import threading

import openai
import pytest

from memories.models import Message
from tests.proxy.upstream import ask, assistant, chunk, event, streamed, text_of, tool_call
from tests.support.model_server import completion
from tests.support.service import eventually

LEAK = "How is your dog Fleur?"


@pytest.fixture
def secretive(public, bot):
    """A public room, for a member who told of Fleur in a DM."""
    bot.say("I have a dog named Fleur")
    return public


def replies():
    return list(Message.objects.filter(role="persona").values_list("text__body", flat=True))


def second_choice(text):
    answer = completion("Hello!")
    answer.body["choices"].append({"index": 1, "message": assistant(text)})
    return answer


@pytest.mark.parametrize(
    "leaking",
    [
        completion(LEAK),
        completion([{"type": "text", "text": LEAK}]),
        second_choice(LEAK),
        completion("Hello!", reasoning_content=LEAK),
        completion(None, tool_calls=[tool_call('{"query": "your dog\\n\\u0046leur"}')]),
        completion(json.dumps({"say": "How is your dog\nFleur?"})),
    ],
    ids=["text", "parts", "second choice", "reasoning", "tool call", "structured output"],
)
def test_a_reply_that_gives_something_away_is_written_again(secretive, upstream, leaking):
    upstream.answer(leaking, "How are you?")
    assert ask(secretive, "good morning all").choices[0].message.content == "How are you?"
    assert "Fleur" not in json.dumps(upstream.requests)
    assert "Reply again" in upstream.requests[1]["messages"][-1]["content"]
    assert replies() == ["How are you?"]


@pytest.mark.parametrize("stream", [False, True])
def test_a_second_failure_is_refused_without_saying_what_it_was(secretive, upstream, stream):
    upstream.usual = lambda _: streamed(LEAK) if stream else LEAK
    with pytest.raises(openai.UnprocessableEntityError) as refusal:
        ask(secretive.with_options(max_retries=2), "good morning all", stream=stream)
    assert refusal.value.code == "reply_withheld"
    assert "Fleur" not in refusal.value.response.text
    assert len(upstream.requests) == 2
    assert replies() == []
    assert Message.objects.filter(text__body="good morning all").exists()


def test_what_the_member_said_in_this_chat_may_be_said_back(secretive, upstream):
    upstream.usual = LEAK
    chat = ["meet my dog Fleur", assistant("Hello!"), "ask me something"]
    assert ask(secretive, *chat).choices[0].message.content == LEAK


def test_a_corrected_fact_is_caught_even_if_the_history_still_states_it(dm, bot, upstream):
    bot.say("I live in York")
    bot.act(bot.find("York"), "correct", text="Lives in Leeds")
    upstream.answer("You live in York.", "You live in Leeds.")
    answer = ask(dm, "I live in York", assistant("Nice."), "where do I live?")
    assert answer.choices[0].message.content == "You live in Leeds."


@pytest.mark.parametrize(
    "pieces",
    [
        ["How is your dog Fl", "eur?"],
        [chunk("How is your dog Fl", 1), chunk("Hi", 0), chunk("eur?", 1)],
        [
            {"tool_calls": [tool_call('{"query": "your dog Fl', index=0)]},
            {"tool_calls": [{"index": 0, "function": {"arguments": 'eur"}'}}]},
        ],
    ],
    ids=["text", "second choice", "tool call"],
)
def test_where_something_is_withheld_a_stream_is_checked_whole(secretive, upstream, pieces):
    upstream.answer(streamed(*pieces), streamed("How are ", "you?"))
    assert text_of(ask(secretive, "good morning all", stream=True)) == "How are you?"
    assert replies() == ["How are you?"]


def test_where_nothing_is_withheld_a_stream_flows_as_it_is_written(dm, upstream):
    seen, waits = threading.Event(), []
    usage = event({"choices": [], "usage": {"total_tokens": 7}})
    upstream.answer(streamed("Once ", lambda: waits.append(seen.wait(30)), "upon a time", usage))
    chunks = []
    for one in ask(dm, "tell me a story", stream=True):
        chunks.append(one)
        if text_of(chunks):
            seen.set()
    assert waits == [True]
    assert [one.usage.total_tokens for one in chunks if one.usage] == [7]
    assert replies() == [text_of(chunks)] == ["Once upon a time"]


def test_the_clients_own_helper_assembles_a_streamed_tool_call(dm, upstream):
    rest = {"index": 0, "function": {"arguments": '"owls"}'}}
    upstream.answer(
        streamed({"tool_calls": [tool_call('{"q": ', index=0)]}, {"tool_calls": [rest]})
    )
    with dm.chat.completions.stream(
        model="m", messages=[{"role": "user", "content": "owls?"}]
    ) as s:
        [call] = s.get_final_completion().choices[0].message.tool_calls
    assert call.function.arguments == '{"q": "owls"}'


def test_a_stream_that_the_reader_stops_is_stored_and_frees_its_place(dm, upstream, settings):
    settings.PROXY_CALLS_AT_ONCE = 1
    stopped = threading.Event()
    upstream.answer(streamed("Once upon a time", lambda: stopped.wait(30), *[" more"] * 2000))
    with ask(dm, "tell me a story", stream=True) as stream:
        next(stream)
    stopped.set()
    assert eventually(replies)[0].startswith("Once upon a time")
    assert ask(dm.with_options(max_retries=3), "and another").choices
