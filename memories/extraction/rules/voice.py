"""Turn a speaker's own words into words about them."""

import re

from memories.extraction.rules.statements import Statement
from memories.extraction.rules.wording import FLAGS
from memories.vocabulary import Role

USER = "the user"
IRREGULAR = {"am": "is", "are": "is", "have": "has", "do": "does", "go": "goes"}
UNCHANGING = re.compile(
    r"""\w+[^e]ed | can | cannot | could | will | would | should | must | might | may | was | had
      | did | went | got | took | made | left | lost | won | met | bought | grew | ran | saw""",
    FLAGS,
)
ADVERBS = frozenset({"never", "always", "often", "only", "usually", "sometimes", "rarely"})
THEY = {"i am": "they are", "i was": "they were", "i": "they", "me": "them", "my": "their"} | {
    "mine": "theirs",
    "myself": "themselves",
    "we": "they",
    "us": "them",
    "our": "their",
}
FIRST_PERSON = re.compile(
    r"\b (?: I\ am | I\ was | I | me | my | mine | myself | we | (?-i:us) | our ) \b", FLAGS
)
EITHER_PARTY = re.compile(
    r"""\b (?: (?P<auxiliary_of> I | you )\ (?P<auxiliary> am | are | have | do | were )
             | I\ (?P<verb> love | like | hate | need | want | trust | miss | prefer | get | know
                          | choose | give | find | finish | hear | see | make | go | come
                          | say | ask )
             | I | me | my | myself | you | your | yourself | we | (?-i:us) | our ) \b""",
    FLAGS,
)


def conjugated(verb: str) -> str:
    verb = verb.lower()
    if verb in IRREGULAR or UNCHANGING.fullmatch(verb):
        return IRREGULAR.get(verb, verb)
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "z")) else f"{verb}s"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def their(words: str) -> str:
    # A pattern that ignores case also takes Turkish letters for "i", and those stay as they are.
    return FIRST_PERSON.sub(lambda match: THEY.get(match[0].lower(), match[0]), words)


def about_member(words: str) -> str:
    """ "I take my tea black" becomes "Takes their tea black"."""
    subject, *rest = words.split()
    if subject == "I" and rest:
        verb = 1 if rest[0].lower() in ADVERBS and len(rest) > 1 else 0
        rest[verb] = conjugated(rest[verb])
        words = " ".join(rest)
    return capitalised(their(words))


def parties(statement: Statement) -> tuple[str, str]:
    """The speaker and the listener."""
    persona = statement.persona or "the persona"
    return (USER, persona) if statement.turn.role == Role.USER else (persona, USER)


def with_names(words: str, statement: Statement) -> str:
    """Say who "I" and "you" are, since either party may be reading later."""
    speaker, listener = parties(statement)

    def named(match: re.Match[str]) -> str:
        if match["verb"]:
            return f"{speaker} {conjugated(match['verb'])}"
        word = (match["auxiliary_of"] or match[0]).lower()
        if word in {"we", "us", "our"}:
            return THEY[word]
        who = listener if word.startswith("you") else speaker
        if verb := (match["auxiliary"] or "").lower():
            return f"{who} {IRREGULAR.get(verb, 'was')}"
        return f"{who}'s" if word in {"my", "your"} else who

    return EITHER_PARTY.sub(named, words)
