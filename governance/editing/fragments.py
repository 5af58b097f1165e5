"""Writing fragments. Hiding and erasing one is the same as for any memory."""

from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor, Permission
from governance.editing import corrections
from memories.errors import ConflictError, InvalidError, NotFoundError
from memories.inputs import Statement, checked
from memories.ledger.projections import claim_key
from memories.ledger.writer import Draft, LedgerWriter, open_ledger
from memories.models import Member, Memory, Persona
from memories.privacy.instructions import reads_as_instruction
from memories.privacy.protection import Protection
from memories.privacy.tombstones import Tombstones
from memories.recall.triggers import Trigger
from memories.vocabulary import LIVE, Kind, Origin, Privacy, Status
from memories.writeback import holds


def add(
    actor: Actor,
    owner: Member,
    *,
    text: str,
    trigger: Trigger,
    persona: Persona | None = None,
    privacy: str | None = None,
    imported_in: UUID | None = None,
    stated_at: datetime | None = None,
) -> tuple[Memory, bool]:
    """The fragment, and whether it is new. `owner` is a member, or `guild.owner` for everyone."""
    actor.require(Permission.EDIT, owner)
    text, stated_at = checked(Statement, text, "text"), stated_at or timezone.now()
    persona_id = persona.pk if persona else None
    with open_ledger(owner, actor.id, batch=imported_in) as ledger:
        if owner.paused:
            raise ConflictError("user: the member has paused being remembered")
        if Tombstones(owner).forbid(text, stated_at, persona_id):
            raise ConflictError("text: it was erased or blocked")
        if twin := _twin(owner, text, trigger, persona_id):
            return twin, False
        is_held = _is_held(actor, owner, text)
        fields = {
            "kind": Kind.FRAGMENT,
            "status": Status.PENDING if is_held else Status.ACTIVE,
            "origin": Origin.IMPORTED if imported_in else Origin.ENTERED,
            "persona_id": persona_id,
            "stated_at": stated_at,
            **_protection(ledger, text, privacy).fields(),
        }
        [fragment] = ledger.create_many(
            [Draft(ledger.write_text(text, **trigger.details()), fields)]
        )
        if is_held:
            holds.open_review(fragment, holds.Cause.INSTRUCTION)
        if owner.is_guild_owner and not imported_in:
            audit.record(actor, "fragment.added", owner.guild, memory=fragment.pk)
    return fragment, True


def revise(
    actor: Actor,
    fragment: Memory,
    *,
    text: str | None = None,
    trigger: Trigger | None = None,
    reason: str = "",
) -> Memory:
    """Returns its successor."""
    if fragment.kind != Kind.FRAGMENT:
        raise NotFoundError("id: no such fragment")
    permissions.to_rewrite(actor, fragment)
    with lookup.changing(actor, fragment) as ledger:
        lookup.expect(fragment, Status.ACTIVE)
        text = fragment.body if text is None else checked(Statement, text, "text")
        details = trigger.details() if trigger else fragment.text.details
        if (text, details) == (fragment.body, fragment.text.details):
            raise InvalidError("text", "nothing was changed")
        is_held = _is_held(actor, fragment.member, text)
        status = Status.PENDING if is_held else Status.ACTIVE
        written = ledger.write_text(text, **details)
        successor = corrections.succeed(ledger, fragment, written, reason, status=status)
        if is_held:
            holds.open_review(successor, holds.Cause.INSTRUCTION)
        audit.record(actor, "fragment.revised", fragment.guild, memory=fragment.pk, to=successor.pk)
    return successor


def trigger_of(fragment: Memory) -> Trigger:
    return Trigger.stored(fragment.text.details)


def _is_held(actor: Actor, owner: Member, text: str) -> bool:
    return not actor.can(Permission.ADMINISTER, owner.guild) and reads_as_instruction(text)


def _protection(ledger: LedgerWriter, text: str, privacy: str | None) -> Protection:
    default = Privacy.PUBLIC if ledger.member.is_guild_owner else Privacy.PRIVATE
    chosen = Protection(checked(Privacy, privacy or default, "privacy"))
    by_words = Protection.of_text(text, ledger.policy)
    # Lore about a plague is nobody's health, so only a credential overrules the author.
    return by_words if by_words.privacy == Privacy.SECRET else chosen


def _twin(owner: Member, text: str, trigger: Trigger, persona_id: int | None) -> Memory | None:
    same_words = Memory.objects.filter(
        Q(persona_id=persona_id),
        claim_key=claim_key(owner.pk, Kind.FRAGMENT, text, "", ""),
        status__in=[*LIVE, Status.HIDDEN],
    )
    same = (text, trigger.details())
    return next(
        (one for one in same_words.with_text() if (one.body, one.text.details) == same), None
    )
