"""The prompt as it is, and as it would be if a review were approved. Nothing is written."""

from dataclasses import dataclass

from governance.access import permissions
from governance.access.actors import Actor, Permission
from memories.ledger.writer import LedgerWriter
from memories.models import Memory, Persona, Review, Room
from memories.models.memory import Traits
from memories.recall import block, service
from memories.recall.recalled import RecalledMemory
from memories.scope import Scope
from memories.vocabulary import Kind, Queue, RoomKind
from memories.writeback import slots


@dataclass(frozen=True)
class BeforeAndAfter:
    before: str
    after: str


def of(actor: Actor, review: Review, *, text: str | None = None) -> BeforeAndAfter:
    memory = review.memory
    permissions.to_read(actor, memory)
    scope = actor.narrow(_scope(actor, memory))
    now = service.recall(scope, memory.body, limit=6, record=False, with_window=False)
    # What the guild holds comes twice when the guild itself stands in for the member.
    cards = list({card.id: card for card in [*now.identity_cards, *now.items]}.values())
    rivals = slots.rivals_of(LedgerWriter(memory.member, actor.id, None), memory)
    gone = {memory.pk, *(rival.pk for rival in rivals)}
    after = [card for card in cards if card.id not in gone]
    if text or review.queue != Queue.REPORT:
        after.append(_card(memory, text or memory.body))
    writer = block.Writer(scope.member_name, scope.persona.pk, scope.persona.name)
    return BeforeAndAfter(_prompt(writer, cards), _prompt(writer, after))


def _scope(actor: Actor, memory: Memory) -> Scope:
    """Where it was said; or a public room, for a reviewer who may not see private text."""
    room = memory.room or Room(operator_kind=RoomKind.DM)
    if not actor.can(Permission.PRIVATE, memory.guild):
        room = Room(operator_kind=RoomKind.PUBLIC)
    return Scope(memory.member, memory.persona or Persona(pk=0, name="the persona"), room)


def _prompt(writer: block.Writer, cards: list[RecalledMemory]) -> str:
    lines = [(card, writer.line(card)) for card in cards if card.traits.kind in block.SECTION_OF]
    fragments = [block.fragment(card.text) for card in cards if card.traits.kind == Kind.FRAGMENT]
    return "\n\n".join(filter(None, [writer.identity(cards), writer.context(lines), *fragments]))


def _card(memory: Memory, text: str) -> RecalledMemory:
    copied = ["id", "speaker", "importance", "confidence", "created_at", "stated_at"]
    return RecalledMemory(
        **{name: getattr(memory, name) for name in [*copied, "occurred_on", "due_at", "closed_at"]},
        text=text,
        details={},
        persona=memory.persona.key if memory.persona else None,
        persona_name=memory.persona.name if memory.persona else None,
        inferred=False,
        traits=Traits.of(memory),
    )
