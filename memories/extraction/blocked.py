"""Masking what is blocked, and was said in other words in more text than a request compares.

Until then such a message and its replies are marked `may_be_blocked`, and reach no prompt.
"""

from collections.abc import Mapping

from memories import links
from memories.analysis import Analysis
from memories.language import masking
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Member, Message, Text
from memories.privacy import blocks, echoes
from memories.privacy.scrub import scrub
from memories.vocabulary import Action, Role


def mask(member: Member, unread: Mapping[Message, Analysis]) -> bool:
    """Whether any of them said something blocked. Call it outside locks."""
    held = [one for one in unread if hasattr(one, "episode") and one.episode.may_be_blocked]
    laid, found = blocks.of(member) if held else [], {}
    for message in held:
        if message.role == Role.USER and (spans := blocks.spans_in(unread[message], laid)):
            found[message] = masking.mask(message.text.body, spans)
    if not found:
        return False
    with open_ledger(member, "block") as ledger:
        for read, left in found.items():
            unchanged = member.messages.filter(pk=read.pk, text=read.text_id).exclude(text__salt="")
            for message in unchanged.select_related("text", "episode__text"):
                _mask_with_replies(ledger, message, left)
    scrub()
    return True


def _mask_with_replies(ledger: LedgerWriter, message: Message, left: str) -> None:
    replies = links.replies_to([message.pk]).exclude(text__salt="")
    for reply in replies.select_related("text", "episode__text"):
        spans = echoes.about_what_is_lost(reply.text.body, left, message.text.body)
        _leave(ledger, reply, masking.mask(reply.text.body, spans))
    _leave(ledger, message, left)


def _leave(ledger: LedgerWriter, message: Message, left: str) -> None:
    if left == message.text.body:
        return
    if masking.has_words(left):
        ledger.rewrite(message, left, Action.REDACTED)
    elif hasattr(message, "episode"):
        ledger.erase([message.episode])
    else:
        Text.objects.filter(pk=message.text_id).blank()
