"""Find passwords, keys and card numbers, so that they are never said back."""

import re
from collections.abc import Callable, Iterator

from memories.language.lists import read_words
from memories.privacy import passwords

Span = tuple[int, int]

NOT_PASSWORDS = read_words("not_passwords")
LABEL_HINTS = (
    "pass",
    "pw",
    "pin",
    "key",
    "token",
    "secret",
    "code",
    "cvv",
    "cvc",
    "phrase",
    "otp",
    "combination",
)

LABELLED = re.compile(
    r"""
    (?<![a-z]) (?:
        (?P<phrase> pass\ ?phrase | (?: seed | recovery )\ phrase )
      | (?P<password> pass(?: words? | wd | code ) | pwd? | (?:wi-?fi|my)\ pass )
      | (?P<digits> pin (?:\ (?:number|code))? | cv[vc] | otp
          | (?: lock | locker | padlock | safe )\ combination
          | (?: 2fa | door | gate | alarm | locker | safe | unlock | security | verification
              | backup | recovery )\ code )
      | (?P<key> (?: api | access | secret | private | licen[cs]e | wi-?fi )[ _-]?key
          | token | secret )
    ) \b ["']?
    (?: \ (?: for | to | on | of ) (?: \ [\w.'’@-]{1,30} ){1,4}? )?
    (?P<link> \ {0,3} [:=] | \ -(?=\ ) | ['’]s
      | \ (?: is | was | to ) (?:\ (?:now|still|just))? \b [:,]? | (?=\ ) )
    \s{0,3}
    (?= ["“'`] (?P<quoted> [^"”'`\n]{1,200} ) ["”'`] | (?P<bare> \S{1,2000} ) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
SELF_EVIDENT = re.compile(
    r"""
      -----BEGIN\ [A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}----- (?s: .*? )
      (?: -----END\ [A-Z ]{1,50}----- | \Z )
    | (?<= :// ) [^\s:/@]{0,100} : (?P<url_password> [^\s/]{1,200} ) @
    | (?<![\w-]) (?:
          Bearer\ (?P<bearer> [\w.~+/=-]{20,} )
        | (?: sk- | [sr]k_(?:live|test)_ | gh[pousr]_ | github_pat_ | glpat- | xox[abprs]-
            | hf_ | npm_ | pypi- | AIza ) (?= [\w-]{0,60} [\dA-Z] ) [\w-]{16,}
        | A[KS]IA [A-Z\d]{16} \b
        | eyJ [\w-]{8,} \. [\w-]{8,} \. [\w-]{8,}            # JSON web token
        | [MNO] [\w-]{22,27} \. [\w-]{6} \. [\w-]{27,}       # Discord bot token
        | \d{8,10} : AA [\w-]{33}                            # Telegram bot token
      )
    | (?<= /api/webhooks/ ) \d{1,24} / (?P<webhook> [\w-]{20,} )
    """,
    re.VERBOSE,
)
# Discord ids have 17 to 19 digits and one in ten passes Luhn, so longer cards are not looked for.
CARD = re.compile(
    r"""
    (?<![\w/@\#.-]) (?: [2-6]\d{3} (?: [ -]?\d{4} ){3} | 3[47]\d\d [ -]?\d{6} [ -]?\d{5} ) (?!\w)
    """,
    re.VERBOSE,
)
FOUR_DIGITS = re.compile(r"\d{4}")
PHRASE_WORDS = re.compile(r"[^.,;!?\n]{1,300}")
PIN = re.compile(r"\d(?:[ -]?\d){2,11}\b")
AWAITED = re.compile(  # "what is your wifi password?", "ok my pin is"
    r"""\b (?P<label> pass(?: word | code ) | pin | (?: api | secret )\ key
                    | (?: 2fa | door | alarm | verification )\ code ) \b [^.!?\n]{0,40}
        (?: \? \W{0,9} | \b is \W{0,3} | : \s* ) $""",
    re.VERBOSE | re.IGNORECASE,
)
BARE_ANSWER = re.compile(r"\s*(?:it['’]?s |it is )?(?P<secret>(?=\S*[\d@#$%&_])\S{4,200})\s*", re.I)
SHORTEST_TOKEN = 16
SHORTEST_PHRASE = 3


def credential_spans(text: str) -> list[Span]:
    """Where the secrets themselves are: in order, and not overlapping."""
    spans = list(passwords.spans(text))
    lowered = text.lower()
    if any(hint in lowered for hint in LABEL_HINTS):
        spans += _labelled(text)
    if "://" in text or "-----" in text or max(map(len, text.split()), default=0) > SHORTEST_TOKEN:
        spans += (match.span(match.lastgroup or 0) for match in SELF_EVIDENT.finditer(text))
    if FOUR_DIGITS.search(text):
        spans += (match.span() for match in CARD.finditer(text) if _passes_luhn(match[0]))
    return _merged(spans)


def is_awaited_credential(answer: str, before: Callable[[], str]) -> bool:
    """Whether `answer` is the secret that the message before it asked for or announced."""
    bare = BARE_ANSWER.fullmatch(answer)
    if not bare:
        return False
    asking, secret = before()[-200:], bare["secret"]
    if awaited := AWAITED.search(asking):
        return bool(credential_spans(f"{awaited['label']} is {secret}"))
    return (passwords.has_shape(secret) or secret.isdigit()) and passwords.is_asked_for(asking)


def _labelled(text: str) -> Iterator[Span]:
    for match in LABELLED.finditer(text):
        group = "quoted" if match["quoted"] else "bare"
        start = match.start(group)
        secret = match["quoted"] or match["bare"].rstrip(".,;)")
        if match["digits"]:
            secret = pin[0] if (pin := PIN.match(text, start)) else ""
        elif not _looks_secret(secret, match):
            continue
        elif match["phrase"] and group == "bare" and (words := PHRASE_WORDS.match(text, start)):
            secret = max(secret, words[0].rstrip(), key=len)
        if secret:
            yield start, start + len(secret)


def _looks_secret(secret: str, match: re.Match[str]) -> bool:
    word = secret.rstrip("!?").lower().replace("’", "").replace("'", "")
    mixed = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
    link = match["link"].strip().lower()
    if match["key"]:
        return len(secret) >= 8 and (mixed or (link == "=" and "(" not in secret))
    if not link:  # "password manager", but "password hunter2"
        return mixed and len(word) >= 6
    if match["quoted"]:
        return True
    if match["phrase"]:  # any words may start one, but a single everyday word is a remark
        words = PHRASE_WORDS.match(match.string, match.start("bare"))
        is_several = words is not None and len(words[0].split()) >= SHORTEST_PHRASE
        return word != "not" and (is_several or word not in NOT_PASSWORDS)
    if link == "to":  # "changed my password to hunter2", but "a password to enter"
        return not word.isalpha() and len(word) >= 4
    return len(word) >= 3 and word not in NOT_PASSWORDS and any(map(str.isalnum, word))


def _passes_luhn(number: str) -> bool:
    digits = [int(character) for character in reversed(number) if character.isdigit()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
