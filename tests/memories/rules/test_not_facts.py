import pytest

from tests.memories.rules.chat import proposed, stated, stored


@pytest.mark.parametrize(
    "text",
    [
        "i dont live in leeds",
        "I am not a nurse",
        "im not allergic to peanuts",
        "i have no pets",
        "i never said i like jazz",
        "its not like i hate celery",
        "i dont think i like jazz",
        "i used to live in york and work at tesco",
    ],
)
def test_a_negation_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "do i live in leeds",
        "i live in leeds?",
        "am i allergic to cats",
        "do you remember that i live in leeds?",
        "is it weird that i like celery",
        "remember that movie?",
    ],
)
def test_a_question_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "if i move to paris, i live in france",
        "i wish i had a dog",
        "i would love a cat",
        "i might move to leeds",
        "i want to move and have a dog",
        "im training to be a nurse",
        "Imagine this. I live in Paris.",
    ],
)
def test_a_hypothetical_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        'she said "I live in Leeds"',
        "she said i live in leeds",
        '"I love pizza" is a sentence',
        "> i live in leeds",
        "```\nI live in Leeds\n```",
        "my friend thinks i hate cats",
        "how do you say i live in leeds in french",
        "Proofread this. I am a nurse. I live in Leeds.",
    ],
)
def test_a_quotation_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "*i live in a castle*",
        "*adopts a dog* _I love swords_",
        "/me lives in Leeds",
        "lets roleplay. i am a doctor. i live in paris",
        "in the game i am a farmer",
        "write a story where i am a doctor and i live in paris",
        "my character lives in Mordor",
    ],
)
def test_role_play_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "i live in paris jk",
        "I live in Paris. Just kidding!",
        "i love mondays /s",
        "i love traffic 🙄",
        "i like turtles... not",
    ],
)
def test_a_joke_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "hmm okay",
        "i love it",
        "i like your hair",
        "I love the idea",
        "i like need help",
        "i hate my life",
        "i live in hope",
        "we live in interesting times",
        "call me later",
        "my name is on the list",
        "im a terrible driver",
        "im a writer at heart",
        "i work for hours",
        "i work nights for the money",
        "cant stand still",
        "im 90 years old after climbing those stairs",
        "that cake is now my husband",
        "stop using emojis for a sec",
        "i run errands",
        "I've been playing ever since",
        "I play competitively",
        "I joined a group of them",
        "I love challenging myself",
        "I'm happy I could help",
        "im 5 minutes away",
        "im afraid i cant",
        "here is my horse painting",
    ],
)
def test_a_turn_of_phrase_stores_nothing(text):
    assert stored(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Miku: I adore fencing",
        "Miku: You live in Leeds.",
        "Miku: My sister Ada lives in Leeds.",
        "Miku: Remember when we wrote that poem?",
        "Miku: Stop calling me buddy",
    ],
)
def test_the_personas_words_say_nothing_about_the_member(text):
    assert proposed(text) == []


def test_a_polite_reply_does_not_adopt_the_personas_taste():
    assert proposed("Miku: I adore fencing", "neat") == []


def test_a_game_of_pretend_lasts_beyond_its_first_message():
    assert stored("lets roleplay", "Miku: Gladly!", "i am a doctor and i live in paris") == []


def test_stepping_out_of_the_game_is_believed():
    assert stated("lets roleplay", "ooc i live in paris") == [("user.city", "paris")]


@pytest.mark.parametrize(
    "chat",
    [
        ["Miku: Two truths and a lie, you first!", "i own a snake"],
        ["Miku: Let's play 20 questions. Are you a person?", "yes. im from england"],
        ["oh yeah i just LOVE being on hold"],
        ["ah yes i adore being hailed on"],
        ["me when i lie: i love cardio"],
        ["im allergic to magic, my character breaks out in feathers"],
    ],
)
def test_a_move_in_a_game_or_plain_sarcasm_stores_nothing(chat):
    assert stored(*chat) == []


def test_one_relative_is_not_the_name_of_another():
    assert stored("my dad, mum died when i was little") == []
