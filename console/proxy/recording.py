"""Storing one exchange once, although the protocol gives its messages no ids."""

from datetime import datetime, timedelta
from uuid import UUID, uuid4

from console.proxy.prompt import Prompt
from governance import conversation
from governance.access.actors import Actor
from governance.editing import message_changes
from memories.inputs import MAX_TEXT, IncomingMessage
from memories.ledger.writer import locked
from memories.scope import Scope
from memories.vocabulary import Role

RETRIED_WITHIN = timedelta(minutes=15)
TOOLS_ANSWER_WITHIN = timedelta(days=1)


def record(
    actor: Actor,
    scope: Scope,
    prompt: Prompt,
    reply: str,
    *,
    asked_at: datetime,
    recall_id: UUID,
    message_id: str | None,
) -> None:
    """Of several answers to the same request, the last stands: it is the one that was shown."""
    if prompt.turn is None or scope.stores_nothing:
        return
    with locked(scope.member):  # a retry may overtake the request that it repeats
        turn_id = message_id or _turn_id(scope, prompt, asked_at)
        reply_id, reply = f"{turn_id}:reply-{prompt.steps + 1}", reply[:MAX_TEXT]
        said = IncomingMessage(id=turn_id, role=Role.USER, text=prompt.said, sent_at=asked_at)
        # Dated from the request, so that an erasure made while the model wrote covers it too.
        answered = IncomingMessage(
            id=reply_id,
            role=Role.PERSONA,
            text=reply,
            sent_at=asked_at + timedelta(microseconds=1),
            recall_id=str(recall_id),
        )
        tally = conversation.record(actor, scope, [said, answered] if reply else [said])
        if reply and tally.duplicates == 2:
            message_changes.edit(actor, scope.guild, reply_id, reply, scope.member)


def _turn_id(scope: Scope, prompt: Prompt, asked_at: datetime) -> str:
    """The same words at the same place in a conversation, lately, are the same turn.

    The id holds that place and no digest of the words, which would outlive their erasure.
    """
    place = f"proxy-{sum(len(message.text) for message in prompt.history)}-"
    same_turn = scope.member.messages.filter(
        room=scope.room,
        persona=scope.persona,
        role=Role.USER,
        sent_at__gte=asked_at - (TOOLS_ANSWER_WITHIN if prompt.steps else RETRIED_WITHIN),
        external_id__startswith=place,
        text__body=prompt.said,
    )
    latest = same_turn.order_by("sent_at").values_list("external_id", flat=True).last()
    return latest or place + uuid4().hex
