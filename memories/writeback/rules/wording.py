"""Rewrite a clause in one plain form, so that each rule needs to know only that form."""

import re

FLAGS = re.VERBOSE | re.IGNORECASE

LEAD_IN = re.compile(
    r"""
    (?: [\W_]*? (?: <@!?\d+> | @\w+
        | \b (?: oh+ | ah+ | um+ | hm+ | well | so | and | but | also | plus | anyways? | btw | fyi
               | by\ the\ way | actually | honestly | personally | tbh | yes | yeah | yep | yup
               | ok | okay | hi | hey | hello | lol | haha | wow | sorry | now | fun\ fact | please
               | just\ so\ you\ know | for\ the\ record | guess\ what | these\ days | of\ course
               | (?: no | nope | nah ) (?= , | \ (?:i|my)\b ) ) (?![\w'’-]) )
    )*
    [^\w"“'‘>(]*
    """,
    FLAGS,
)
HEDGE = re.compile(
    r"""
    ^ (?: I\ (?: think | guess | suspect | reckon | suppose | believe ) (?:\ that)?
        | (?: I\ am\ )? pretty\ sure | maybe | perhaps | apparently ) ,?\ (?= I\b | my\b )
    """,
    FLAGS,
)
EMPHASIS = r"""(?: also | really | just | still | actually | absolutely | totally | currently | now
                 | honestly | recently | finally | definitely | genuinely | truly | always | even
                 | usually | mostly | already | quite | simply | both | kinda | kind\ of )"""
REWRITES = [
    (re.compile(pattern, FLAGS), replacement)
    for pattern, replacement in [
        (r"\*+", ""),
        (r"\b i ['’]? m \b", "I am"),
        (r"\b i ['’]? ve \b", "I have"),
        (r"^ ill (?= \ \w+\ you\b )", "I will"),
        (r"\b (i | we | you) ['’] ll \b", r"\1 will"),
        (r"\b (i | we | you) ['’] d \b", r"\1 would"),
        (r"\b (we | you | they) ['’] re \b", r"\1 are"),
        (r"\b (we | you | they) ['’] ve \b", r"\1 have"),
        (r"\b (it | that | he | she | here | what | name | birthday) ['’] s \b", r"\1 is"),
        (r"['’] s (?= \ (?: called | named | an? | allergic ) \b )", " is"),
        (r"\b can ['’]? t \b", "cannot"),
        (r"\b won ['’] t \b", "will not"),
        (r"\b (do | does | did | is | are | was | have) n ['’]? t \b", r"\1 not"),
        (r"\b i \b (?![.-])", "I"),
        (
            rf"^ ( (?:I|we) (?:\ (?: am | are | have | will | do\ not ))? ) (?:\ {EMPHASIS})+ \b",
            r"\1",
        ),
        (r"^ I\ do (?= \ (?: like | love | enjoy | have | live | work | play | speak ) \b )", "I"),
        (r"^ (I | we)\ have\ got \b (?! \ to\b )", r"\1 have"),
    ]
]
HEDGED_VERBS = [
    (
        re.compile(r"^ I\ (?: (?:might|may|could)\ be | am\ (?:probably|possibly) ) \b", FLAGS),
        "I am",
    ),
    (re.compile(r"^ I\ (?: might | may | probably ) (?= \ have\ (?!been|to) )", FLAGS), "I"),
]


def plain(words: str) -> str:
    """Contractions spelled out and emphasis dropped: "i'm really into jazz" is "I am into jazz"."""
    words = " ".join(words.split())
    for pattern, replacement in REWRITES:
        words = pattern.sub(replacement, words)
    return words


def unhedged(words: str) -> str:
    if hedge := HEDGE.match(words):
        words = plain(words[hedge.end() :])
    for pattern, replacement in HEDGED_VERBS:
        words = pattern.sub(replacement, words)
    return words


def lead_in_length(words: str) -> int:
    match = LEAD_IN.match(words)
    return match.end() if match else 0
