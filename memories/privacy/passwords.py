"""Passwords in any language: a token that no dictionary has, beside a word for "password"."""

import tomllib
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import regex
from ahocorasick_rs import AhoCorasick

Span = tuple[int, int]

LANGUAGES = tomllib.loads(Path(__file__).with_name("password_words.toml").read_text("utf-8"))
LABELS = {label: code for code, words in LANGUAGES.items() for label in words["labels"]}
LINKS = {link for words in LANGUAGES.values() for link in words.get("links", ())}
LINKS |= {":", "=", "：", "-", "–", "—"}
OF = {word for words in LANGUAGES.values() for word in words.get("of", ())}

GLUED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}"  # no space need part their words
EDGE = rf"[^\W{GLUED}]"
HINTS = AhoCorasick([label.rstrip("*").lower() for label in LABELS])
LABEL = regex.compile(
    rf"(?:(?<!{EDGE})|(?=[{GLUED}]))"
    rf"(?:(?P<stem>\L<stems>)\p{{L}}*+|(?P<stem>\L<whole>)(?:(?!{EDGE})|(?<=[{GLUED}])))",
    regex.IGNORECASE,
    stems=[label[:-1] for label in LABELS if label.endswith("*")],
    whole=[label for label in LABELS if not label.endswith("*")],
)
TOKEN = regex.compile(
    rf"""(?P<pause> [,;.!?] (?=\s|$) | [，。！？；、\n] )
       | [:=：] | [{GLUED}]++
       | ["“«「`'] \ ? (?P<quoted> [^\s"“”«»「」`'] [^"“”«»「」`'\n]{{2,60}}? ) \ ? ["”»」`']
       | [^\s{GLUED}，。！？；、：]+? (?= [,;.:)]? (?: \s | $ ) | [{GLUED}，。！？；、：] )""",
    regex.VERBOSE,
)
ADDRESS = regex.compile(r"^\w+://|^@|^<[@#:]|[^\W\d]\.[a-z]{2,6}(?:/|$)")
MEASURE = regex.compile(r"\d+[-.]?\p{Ll}+|(?:19|20)\d\d|\d\d?[:/.]\d\d(?:[/.]\d+)?")
MIXED = regex.compile(r"(?=.*\p{L}).*(?:\d|[#$%&*@_+^~]|!.)")
DIGITS = regex.compile(r"\d{4,20}")
WORD = regex.compile(r"\p{Latin}{6,}")
LATIN = regex.compile(r"\p{Latin}")

REACH, REACH_CHARACTERS = 7, 200  # tokens after a label
REACH_UNLINKED = 3
SHORTEST = 6


def spans(text: str) -> Iterator[Span]:
    if HINTS.find_matches_as_indexes(text.replace("İ", "i").lower()):
        for label in LABEL.finditer(text):
            if span := _after(label) or _before(label):
                yield span


def is_asked_for(text: str) -> bool:
    """Whether the text ends by asking for a password, or by announcing one."""
    for label in LABEL.finditer(text):
        rest = [token[0] for token in TOKEN.finditer(text, label.end())]
        if 0 < len(rest) <= REACH and (rest[-1][-1] in "?？؟" or _is_link(rest[-1])):
            return True
    return False


def has_shape(token: str) -> bool:
    """Whether it mixes letters with digits or symbols, and is no address, date or measure."""
    is_plain = ADDRESS.search(token) or MEASURE.fullmatch(token) or " " in token
    return len(token) >= SHORTEST and bool(MIXED.match(token)) and not is_plain


def _after(label: regex.Match[str]) -> Span | None:
    previous, tokens = "", TOKEN.finditer(label.string, label.end(), label.end() + REACH_CHARACTERS)
    for place, token in enumerate(islice(tokens, REACH)):
        if token["pause"] and not (token[0] == "\n" and _is_link(previous)):
            return None
        if token["pause"]:
            continue
        word = token["quoted"] or token[0]
        if _is_link(previous):
            is_secret = bool(token["quoted"]) or _is_no_word(word, label)
        else:
            is_near = place < REACH_UNLINKED or _ends_its_clause(token)
            is_figure = DIGITS.fullmatch(word) and not MEASURE.fullmatch(word)
            is_shaped = has_shape(word) or bool(is_figure and _ends_its_clause(token))
            is_what_it_opens = previous.lower() in OF and word.isalnum()
            is_verb = label[0] in ("pin", "Pin")
            is_secret = is_near and is_shaped and not is_what_it_opens and not is_verb
        if is_secret:
            return token.span("quoted" if token["quoted"] else 0)
        previous = word
    return None


def _before(label: regex.Match[str]) -> Span | None:
    """ "Gato#4471 es mi contraseña"."""
    start = max(0, label.start() - REACH_CHARACTERS)
    tokens = list(TOKEN.finditer(label.string, start, label.start()))[-REACH_UNLINKED - 1 :]
    for token, following in pairwise(tokens):
        is_linked = following[0].lower() in LINKS or following[0][0] in "是がは"
        is_shaped = has_shape(token[0]) or DIGITS.fullmatch(token[0])
        if is_shaped and is_linked and following[0].isalpha():
            return token.span()
    return None


def _is_link(token: str) -> bool:
    is_glued = bool(regex.match(f"[{GLUED}]", token))
    return token.lower() in LINKS or (is_glued and token.endswith(tuple(LINKS)))


def _ends_its_clause(token: regex.Match[str]) -> bool:
    rest = [one[0] for one in islice(TOKEN.finditer(token.string, token.end()), 2)]
    return not rest or not rest[0][0].isalnum() or (len(rest) == 1 and _is_link(rest[0]))


def _is_no_word(token: str, label: regex.Match[str]) -> bool:
    if has_shape(token) or DIGITS.fullmatch(token):
        return True
    if not WORD.fullmatch(token):
        return False
    if not LATIN.match(label[0]):
        return True
    import wordfreq  # late: it is slow, and seldom needed

    stem = label["stem"].lower()
    language = LABELS.get(stem) or LABELS.get(f"{stem}*") or "en"
    # A borrowed label does not say which language's dictionary to ask.
    if language == "en" or language not in wordfreq.available_languages("small"):
        return False
    return token.casefold() not in wordfreq.get_frequency_dict(language, "small")
