"""Erasing all that a member has, or all that they have with one persona, up to a given time."""

from datetime import datetime

from django.db.models import Q, QuerySet

from governance.erasure.removal import condemn
from governance.models import Erasure
from memories.batching import batched
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Echo, Incident, Member, Memory, Message, Persona, Text, Tombstone
from memories.vocabulary import Action, Kind, Role
from memories.writeback import sources


def reach(members: QuerySet[Member], persona: Persona | None = None) -> dict[str, int]:
    narrowed = {"member__in": members} | ({"persona": persona} if persona else {})
    echoes = Echo.objects.filter(source__in=Message.objects.filter(**narrowed))
    in_others_turns = echoes.exclude(reply__member__in=members).exclude(reply__text__salt="")
    return {
        "memories": Memory.objects.filter(**narrowed).derived().surviving().count(),
        "messages_erased": Message.objects.filter(**narrowed).exclude(text__salt="").count(),
        "messages_masked": in_others_turns.values("reply").distinct().count(),
    }


def erase(ledger: LedgerWriter, persona: Persona | None, until: datetime) -> None:
    member = ledger.member
    narrowed = {"persona": persona} if persona else {}
    messages = member.messages.filter(**narrowed)
    Tombstone.objects.create(member=member, persona=persona, until=until)
    if persona:
        _spare_facts_told_to_others(ledger, persona)
    # What a persona only overheard names no persona, though its message does.
    with_persona = Q(persona=persona) | Q(message__persona=persona) if persona else Q()
    doomed = member.memories.surviving().filter(with_persona).order_by("first_seq")
    for ids in batched(list(doomed.values_list("pk", flat=True))):
        ledger.erase(list(doomed.filter(pk__in=ids)))
    erase_shared_lessons(ledger, messages)
    Echo.objects.filter(reply__in=messages).delete()
    condemn(ledger, Echo.objects.filter(source__in=messages))

    texts = member.texts.filter(pk__in=messages.values("text")) if persona else member.texts.all()
    Text.objects.filter(pk__in=texts.values("pk")).blank()
    messages.update(stage=Message.Stage.DONE, triaged=True)
    Incident.objects.filter(message__in=messages).delete()
    member.receipts.filter(**narrowed).delete()
    member.relationships.filter(**narrowed).delete()
    if persona is None:
        earlier = Erasure.objects.filter(member=member).exclude(Q(pk=ledger.batch))
        Text.objects.filter(pk__in=earlier.values("reason")).blank()
        member.links.all().delete()
        member.room_names.all().delete()
        member.name, member.last_message_at = None, None
        member.save(update_fields=["name", "last_message_at"])


def erase_shared_lessons(ledger: LedgerWriter, messages: QuerySet[Message]) -> None:
    """The guild's lessons that were drawn from these messages."""
    guild_owner = ledger.member.guild.owner
    drawn = guild_owner.memories.surviving().filter(evidence__message__in=messages).distinct()
    if not ledger.member.is_guild_owner and drawn.exists():
        with open_ledger(guild_owner, ledger.actor, batch=ledger.batch) as shared:
            shared.erase(list(drawn))


def _spare_facts_told_to_others(ledger: LedgerWriter, persona: Persona) -> None:
    involved = Q(persona=persona) | Q(evidence__message__persona=persona)
    for fact in ledger.member.memories.surviving().filter(involved, kind=Kind.FACT).distinct():
        cited = [one.message for one in fact.evidence.select_related("message").order_by("pk")]
        elsewhere = [m for m in cited if m.persona_id != persona.pk and m.role == Role.USER]
        gone = [message.pk for message in cited if message.persona_id == persona.pk]
        if fact.persona_id != persona.pk:
            ledger.change(fact, Action.UNSUPPORTED, uncite=gone)
        elif elsewhere:
            fields = sources.guarded_as(fact, elsewhere) | {"persona_id": elsewhere[0].persona_id}
            ledger.change(fact, Action.UNSUPPORTED, uncite=gone, **fields)
