"""Promises that are only politeness, or that nobody could make sense of later."""

import re

from memories.extraction.rules.wording import FLAGS

PLEASANTRY = re.compile(
    r"""(?: tell\ you\ (?: what | this | that ) | (?: do | try )\ (?: so | my\ best )
          | (?: let\ you\ know | keep\ you\ (?: posted | updated ) | tell\ you | show\ you )
            (?: \ (?: more | what\ happens | on\ (?: the | my )\ progress ) )?
          | \w+ (?:\ (?: that | this ))? ) \W* $
      | give\ you\ (?: that | an?\ (?:\w+\ )? (?: example | hint ) )
      | (?: keep\ my\ fingers | catch\ up | take\ care | stay\ safe | enjoy
          | have\ (?: fun | a\ (?: safe | good | great | nice ) ) ) \b""",
    FLAGS,
)
PRONOUN = re.compile(r"\b (?: it | them ) \b", FLAGS)
# In "show you my drawing when it is done" the promise itself says what "it" is.
ANTECEDENT = re.compile(r"\b (?: an? | the | my | your )\ \w+\ (?: when | once )\ it\b", FLAGS)


def is_empty(deed: str) -> bool:
    return bool(PLEASANTRY.match(deed) or (PRONOUN.search(deed) and not ANTECEDENT.search(deed)))
