"""Writing fragments. Hiding and erasing one is the same as for any memory."""

from django.utils import timezone

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor, Permission
from governance.editing import corrections
from memories.errors import NotFoundError
from memories.inputs import AnyText, Statement, checked
from memories.ledger.writer import open_ledger
from memories.models import Member, Memory, Persona
from memories.privacy.protection import Protection
from memories.recall.triggers import Trigger
from memories.vocabulary import Kind, Origin, Privacy, Status
from memories.writeback.admission import Admission
from memories.writeback.proposals import Proposal
from memories.writeback.screening import Decision, Outcome
from memories.writeback.sources import Source


def add(
    actor: Actor,
    owner: Member,
    *,
    text: str,
    trigger: Trigger,
    persona: Persona | None = None,
    privacy: str | None = None,
) -> Decision:
    """Raises the refusal, if there is one. `owner` is a member, or `guild.owner` for everyone."""
    actor.require(Permission.EDIT, owner)
    proposal = proposal_of(checked(Statement, text, "text"), trigger)
    source = Source(
        origin=Origin.ENTERED,
        persona_id=persona.pk if persona else None,
        room_id=None,
        stated_at=timezone.now(),
        protection=Protection(checked(Privacy, privacy or usual_privacy(owner), "privacy")),
        reviewed=actor.can(Permission.ADMINISTER, owner.guild),
    )
    with open_ledger(owner, actor.id) as ledger:
        decision = Admission(ledger).admit(proposal, source)
        fragment = decision.memory
        if decision.outcome != Outcome.REPEATED and owner.is_guild_owner:
            audit.record(actor, "fragment.added", owner.guild, memory=fragment.pk)
    return decision


def proposal_of(text: str, trigger: Trigger) -> Proposal:
    return Proposal(Kind.FRAGMENT, text, details=trigger.details(), confidence=1.0)


def usual_privacy(owner: Member) -> Privacy:
    return Privacy.PUBLIC if owner.is_guild_owner else Privacy.PRIVATE


def revise(
    actor: Actor,
    fragment: Memory,
    *,
    text: str | None = None,
    trigger: Trigger | None = None,
    reason: str = "",
) -> Decision:
    """The decision's memory is the successor."""
    if fragment.kind != Kind.FRAGMENT:
        raise NotFoundError("id: no such fragment")
    permissions.to_rewrite(actor, fragment)
    with lookup.changing(actor, fragment) as ledger:
        lookup.expect(fragment, Status.ACTIVE)
        decision = corrections.replace(
            ledger,
            fragment,
            fragment.body if text is None else text,
            checked(AnyText, reason, "reason"),
            trusted=actor.can(Permission.ADMINISTER, fragment.guild),
            details=trigger.details() if trigger else None,
        )
        to = decision.memory.pk
        audit.record(actor, "fragment.revised", fragment.guild, memory=fragment.pk, to=to)
    return decision


def trigger_of(fragment: Memory) -> Trigger:
    return Trigger.stored(fragment.text.details)
