"""A fictional community's talk. It means nothing, but its words are as unevenly used as ours."""

from itertools import accumulate, product
from random import Random
from typing import Any

from memories.language.lists import read_words

GUILD = "harbour"
SITTING, MESSAGES = 50, 45  # memories: messages, and things learned from them
PERSONAS = ["miku", "rin"]
SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aeiou")]
RARE = Random(0).sample(["".join(parts) for parts in product(SYLLABLES, repeat=3)], 20_000)
WORDS = ["ferry", *Random(0).sample(sorted(read_words("common_words")), 500), *RARE]
ZIPF = list(accumulate(1 / (rank + 3) for rank in range(len(WORDS))))
OPENINGS = ["The", "That", "We saw the", "Was it the", "And then the", "It was my"]


def sentence(random: Random) -> str:
    words = random.choices(WORDS, cum_weights=ZIPF, k=random.randint(5, 20))
    return f"{random.choice(OPENINGS)} {' '.join(words)}."


def question(random: Random) -> str:
    first, second, third = random.choices(WORDS, cum_weights=ZIPF, k=3)
    return f"What did I say about the {first} {second} and the {third}?"


def name(random: Random) -> str:
    return random.choice(RARE).title()


def scope(member: int, *, public: bool = False) -> dict[str, Any]:
    room = {"id": "lounge", "kind": "public"} if public else {"id": f"dm-{member}", "kind": "dm"}
    return {
        "guild": GUILD,
        "user": f"member-{member}",
        "user_name": RARE[member % len(RARE)].title(),
        "persona": PERSONAS[member % len(PERSONAS)],
        "room": room,
    }
