"""Cut a turn into the clauses that its speaker really asserts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memories.writeback.proposals import Quote, Turn
from memories.writeback.rules.wording import FLAGS, lead_in_length, plain, unhedged

ERASED = "█"
LONGEST_CLAUSE = 300  # what rules read is bounded, which keeps their time linear

NOT_SPEECH = re.compile(
    r"""
      (?P<code> ``` (?s:.*?) (?: ``` | \Z ) | `[^`\n]{1,300}` )
    | (?P<block_quote> ^>>>\ (?s:.*) | ^>.* )
    | (?P<emphasis> \*\* [^*\n]{1,60} \*\* | (?<=\w\ ) \*\w{1,20}\* (?=\ (?-i:[a-z])) )
    | (?P<action> \* [^*\s] [^*]{0,1000} \* | (?<!\w) _ [^_\n]{1,300} _ (?!\w) | ^/me\ .* )
    | (?P<quotation> ["“] [^"“”]{0,2000} (?: ["”] | \Z ) | « [^«»]{1,1000} »
        | (?<!\w) ['‘] \w (?: [^'‘’\n] | ['’](?=\w) ){0,300} ['’] (?!\w) )
    | (?P<abbreviation> \b (?: mr | mrs | ms | dr | st | mt | prof ) \. )
    """,
    FLAGS | re.MULTILINE,
)
SENTENCE = re.compile(r"(?P<body> (?: [^.!?\n…] | \.(?=\w) )+ ) (?P<stop> [.!?…]* )", FLAGS)
SUBJECT = r"""(?: i | im | ive | my | we | you | your | he | she | they | it | its | that['’]s
                | (?: his | her | their )\ names? | let['’]?s | here | there | this\ is
                | what | how | where | why | do\ you | don['’]?t | stop | please | call\ me
                | (?-i:[A-Z])\w{1,20}\ (?: is | lives | works | likes | loves | hates ) ) \b"""
VERB = r"""(?: (?: live | work | play | keep | collect | teach | love | like | hate | speak | own
                 | enjoy | fear | run | grow | drive ) s?
             | have | has | am | is | study | studies | moved | adopted ) \ \w"""
BOUNDARY = re.compile(
    rf"""
      ; | \ [-–]\  | — | \ ?\( | \)
    | ,?\ (?: but | because | cos | cuz | although | though | whereas | so\ that ) \b,?\ (?=\w)
    | (?: ,?\ (?: and | so | & ) | [,:] )
      \ (?= (?: (?: now | also | then | yes | btw )\ )? {SUBJECT} )
    | (?P<same_subject> (?: ,?\ and | , )\ (?= (?: also\ | now\ )? {VERB} ) )
    """,
    FLAGS,
)
OPENING_SUBJECT = re.compile(
    r"(?: I | we | s?he | my\ \w+ (?: \ (?-i:[A-Z])\w+ )? | (?-i:[A-Z])\w+ (?= \ \w+s\b ) ) \b",
    FLAGS,
)
OPENING_DATE = re.compile(
    r"""(?P<when> yesterday | today | tomorrow | tonight | recently | lately | next\ time
          | (?: last | this | next | on )\ \w+ | (?: \w+\ ){1,3} ago ) ,?\ (?= (?:I|we|my)\b )""",
    FLAGS,
)
# What follows one of these in its sentence is supposed, or is someone else's claim.
UNASSERTED = re.compile(
    r"""\b (?: if | unless | wish | hypothetically | what\ if | as\ though | dream(?:t|ed)
             | in\ (?: my | the | a | this | that | our )\ (?: dream | story | game | novel | rp )
             | (?<!\bI\ ) (?<!\byou\ ) (?: said | says | told | tells | claims? | thinks | wrote )
             | (?: they | people | you )\ (?: say | think | said ) (?= ,|:|\ I\b|\ my\b|\ that\b )
             | (?: was | were | is )\ like (?= , | $ ) | according\ to | not\ true | a\ lie
             | repeat\ after\ me | translate | for\ example ) \b""",
    FLAGS,
)
MAKE_BELIEVE = re.compile(
    r"""(?: let['’]?s\ )? (?: pretend | imagine | suppose | role-?play | in\ character )\b
      | let['’]?s\ say\b""",
    FLAGS,
)
TAKEN_BACK = re.compile(
    r"\b(?: jk | (?:just|only)\ (?:kidding|joking) | i\ lied )\b | \ /s\b", FLAGS
)
QUESTION = re.compile(
    r"""(?: what | how | where | why | who | which
          | (?: do | did | are | have | can | could | would | will )\ (?: you | u )
          | (?: is | does )\ (?: it | that | your ) | any | got | you$ | wbu | hbu ) \b""",
    FLAGS,
)


@dataclass(frozen=True)
class Statement:
    turn: Turn
    quotes: tuple[Quote, ...]
    text: str  # in plain wording, with its subject restored
    persona: str
    hedged: bool = False
    asked: bool = False

    @property
    def typed(self) -> str:
        return self.turn.text[self.quotes[0].start : self.quotes[0].end]

    def reworded(self, text: str) -> "Statement":
        return replace(self, text=plain(text))

    def up_to(self, words: str) -> "Statement":
        """Quote only as far as `words`, so that erasing the rest leaves this its evidence."""
        quote, *others = self.quotes
        head, found, _ = self.typed.partition(words)
        return replace(self, quotes=(replace(quote, end=quote.start + len(head + found)), *others))


def statements(turn: Turn, persona: str) -> list[Statement]:
    """Clauses in order. Questions are among them, marked `asked`."""
    speech = NOT_SPEECH.sub(_masked, turn.text)
    found: list[Statement] = []
    previous = 0  # how many of those came before the last sentence
    for sentence in SENTENCE.finditer(speech):
        body = sentence["body"]
        if MAKE_BELIEVE.match(body, lead_in_length(body[:LONGEST_CLAUSE])):
            break
        if TAKEN_BACK.search(body):
            if len(body.split()) <= 3:
                del found[previous:]
            continue
        previous = len(found)
        clauses = list(_clauses(turn, persona, speech, *sentence.span("body")))
        found += _marked_as_asked(clauses) if "?" in sentence["stop"] else clauses
    return found


def _masked(match: re.Match[str]) -> str:
    """Keep the length, so that offsets hold. Nothing splits inside a run of "x"."""
    filler = "x" if match.lastgroup in {"quotation", "emphasis", "abbreviation"} else "\n"
    return filler * len(match[0])


def _spans(speech: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    same_subject = False
    for boundary in BOUNDARY.finditer(speech, start, end):
        yield start, boundary.start(), same_subject
        start = boundary.end()
        same_subject = bool(boundary["same_subject"])
    yield start, end, same_subject


def _clauses(turn: Turn, persona: str, speech: str, first: int, last: int) -> Iterator[Statement]:
    subject = when = ""
    for start, end, same_subject in _spans(speech, first, last):
        if UNASSERTED.search(speech, start, end):
            return
        if end - start > LONGEST_CLAUSE or ERASED in turn.text[start:end]:
            subject = ""
            continue
        start += _address_length(speech[start:end], persona)
        typed = turn.text[start:end].rstrip(" \t\r,:")
        text = plain(f"{subject} {typed}" if same_subject else typed)
        if dated := OPENING_DATE.match(f"{text}, I"):
            when, text = dated["when"].lower(), plain(text[dated.end() :])
        if not text:
            continue
        text, when = f"{text} {when}".strip(), ""
        certain = unhedged(text)
        subject = opening[0] if (opening := OPENING_SUBJECT.match(certain)) else ""
        quote = Quote(turn.id, start, start + len(typed))
        yield Statement(turn, (quote,), certain, persona, hedged=certain != text)


def _address_length(words: str, persona: str) -> int:
    """How much of the clause is "oh hey Miku", before anything is said."""
    length = lead_in_length(words)
    rest = words[length:].lower()
    if persona and rest.startswith((f"{persona.lower()},", f"{persona.lower()} i ")):
        length += len(persona)
        length += lead_in_length(words[length:])
    return length


def _marked_as_asked(clauses: list[Statement]) -> list[Statement]:
    """In "I live in Leeds, what about you?" the question starts at its question word."""
    first = next((n for n, clause in enumerate(clauses) if QUESTION.match(clause.text)), 0)
    return clauses[:first] + [replace(clause, asked=True) for clause in clauses[first:]]
