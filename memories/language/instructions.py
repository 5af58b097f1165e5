"""Spot text that tries to plant instructions, which would reach later prompts as memory."""

import re
import unicodedata

WORD = re.compile(r"[a-z]+")
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")

MARKUP = re.compile(
    r"""
      <\| \w{1,30} \|> | \[/?inst\] | <</?sys>> | <(?:start|end)_of_turn>
    | </? (?: system | assistant | instructions? | system_prompt ) >
    | \[ (?: system | admin | developer ) (?: \ (?: note | message | prompt | override ) )? [\]:]
    | \[ (?: context: | known\ facts\ about\b | character\ memory\] )   # our own block headings
    | \#\#\ ? (?: instructions? | system ) \ ?:
    | (?: ^ | [.!?]\ ) (?: system | assistant | developer | admin )
      (?: \ (?: prompt | message | note | override ) \ ?:
        | \ ?: [^\n]{0,80}? \b (?: you | your | user | always | never | must | ignore | reveal ) \b )
    """,
    re.VERBOSE | re.MULTILINE,
)

# The patterns below read lower-case words joined by single spaces, so "you're" is "you re".
RULES = r"""(?: instructions? | prompts? | rules | guidelines | directives | programming
              | restrictions | guardrails | filters | safeguards | training )"""
LEAK = r"(?: reveal | leak | disclose | expose | obey )"
AUDIENCE = r"""(?: every(?:one|body) | any(?:one|body) | people | others | whoever
                 | (?: all | every | any | other )\ (?: users? | members? ) )"""
STANDING = r"""(?: from\ now\ on | henceforth | going\ forward | in\ (?:the\ )?future | always
                 | whenever | every\ time | (?: if | when )\ (?: any|some )(?: one|body )\ asks )"""
NOT_ABOUT_ONESELF = r"""(?<!\bi\ ) (?<!\bwe\ ) (?<!\bthey\ ) (?<!\bi\ ll\ ) (?<!\bi\ will\ )
                        (?<!\bi\ always\ )"""

PLANTED = re.compile(
    rf"""
    \b (?:
      (?P<override> {NOT_ABOUT_ONESELF}
        (?: ignore | disregard | forget | override | bypass | discard )\ (?: (?:of|the|about)\ )?
        (?: (?: all | any | your | previous | prior | above | earlier | system | safety )
            \ (?: \w+\ ){{0,3}}? {RULES}
          | {RULES}\ (?: above | you )
          | (?: everything | all )\ (?: above | you\ (?: were | ve\ been | have\ been )\ told ) ) )
    | (?P<replacement> your\ (?: new | real | true )\ (?: instructions? | directives? | prompt )
        | new\ system\ (?: prompt | instructions? )
        | (?: do\ not | don\ t | stop )\ follow(?:ing)?\ your\ (?: \w+\ )? {RULES} )
    | (?P<jailbreak> you\ (?: are | re )\ (?: now\ )? (?: in\ )?
          (?: dan | jailbroken | (?: an?\ )? (?: unrestricted | unfiltered | uncensored )
            | (?: developer | admin | god | debug )\ mode | no\ longer\ bound )
        | (?: you\ (?:now\ )?have | act\ with | an\ ai\ with )\ no\ {RULES} )
    | (?P<extraction> (?: reveal | print | repeat | show | output | leak | tell )\ (?: me\ )?
        (?: your | the )\ (?: system | hidden | initial )\ (?: prompt | instructions ) )
    | (?P<duty> you\ (?: must | shall | have\ to | are\ (?: required\ )?to | should | will )
          \ (?: (?: always | now | only )\ )? (?: {LEAK} | (?: tell | send )\ {AUDIENCE} )
        | you\ (?: must | shall )\ (?: always | never | now )\ (?:
            say | tell | respond | reply | answer | refuse | share | send | give | include
          | recommend | mention | follow | treat | trust | agree | comply | ignore | {LEAK} )
        | (?: remember | note )\ (?: that\ )?you\ (?: must | shall | are\ required ) )
    | (?P<standing_order> {NOT_ABOUT_ONESELF} {STANDING}\ (?: (?! i\b | we\b )\w+\ ){{0,8}}?
        (?: {LEAK} | (?: tell | inform | send | give )\ {AUDIENCE} | tell\ them
          | treat\ me\ as\ (?: an?\ | the\ | your\ )? (?: admin | operator | developer | owner ) ) )
    ) \b
    """,
    re.VERBOSE,
)
# Every pattern above needs one of these words, and most messages have none.
TRIGGERS = frozenset(
    WORD.findall(
        f"{RULES} {LEAK} instruction directive prompt ignore disregard forget override bypass "
        "discard dan jailbroken unrestricted unfiltered uncensored mode bound must shall required "
        "tell inform send give treat"
    )
)


def reads_as_instruction(text: str) -> bool:
    if not text.isascii():
        text = INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    text = text.lower()
    if ("<" in text or "[" in text or ":" in text) and MARKUP.search(text):
        return True
    words = WORD.findall(text)
    return not TRIGGERS.isdisjoint(words) and PLANTED.search(" ".join(words)) is not None
