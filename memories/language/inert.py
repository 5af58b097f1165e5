"""People's words, made safe to set in a prompt."""

import regex

BRACKETS = str.maketrans("[]［］【】〔〕⟦⟧〚〛", "()" * 6)
# Controls, and the invisible characters that reorder or smuggle text. Joiners belong to emoji.
INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}]--[\s\u200c\u200d]]", regex.V1)


def inert(text: str) -> str:
    """One line, with nothing in it that could pass for a label or a heading."""
    if not text.isprintable():
        text = INVISIBLE.sub("", text)
    if "[" in text or "]" in text or not text.isascii():
        text = text.translate(BRACKETS)
    return " ".join(text.split())
