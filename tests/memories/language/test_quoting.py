import pytest

from memories.language.quoting import own_words


@pytest.mark.parametrize(
    "text",
    [
        "help me answer this email:\nHi, I'm a landlord. I live in Derby.",
        "what do you make of this:\n\nI'm a landlord.\nI live in Derby.",
        "my landlord wrote: I have two dogs. I live in Derby.",
        "can you reply to this\nDear Sam,\nI live in Derby.\nRegards, Tom",
        "Hi Sam,\nI live in Derby.\nTom\n\nhow should I answer that?",
        "From: Tom <tom@example.org>\nTo: Sam\n\nI live in Derby.",
        "look\n---------- Forwarded message ---------\nI live in Derby.",
        "[12/03, 14:02] Tom: I live in Derby",
        "> I live in Derby\nwho says that",
        'and she goes "I live in Derby" as if I cared',
        "ayúdame con este correo: Soy casero y vivo en Derby.",
        "Er meinte „ich wohne in Derby“ und ging",
        "帮我回复这封邮件：我住在Derby。",
        "彼は「私はDerbyに住んでいます」と言った",
    ],
)
def test_what_is_pasted_or_quoted_is_blanked_in_place(text):
    assert "Derby" not in own_words(text)
    assert len(own_words(text)) == len(text)


@pytest.mark.parametrize(
    "text",
    [
        "a bit about me:\nI live in Derby",
        "three things:\n- I live in Derby\n- I keep bees",
        "remember this: I live in Derby",
        "like I said: I live in Derby",
        "got a text from mum at 10:30\nI live in Derby btw",
        "hi!\nI live in Derby\n\nwhat about you?",
        'my favourite book is "The Road to Derby"',
        "> where do you live\nDerby",
        "I live in Derby. Help me answer this:\nHello, I am a landlord",
    ],
)
def test_the_speakers_own_words_stay(text):
    assert "Derby" in own_words(text)
