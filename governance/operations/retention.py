"""Erasing by age, layer by layer. It leaves no tombstone: the member may tell it all again."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from governance.erasure.scrub import scrub
from governance.models import Import
from memories.batching import batched
from memories.ledger.writer import open_ledger
from memories.models import Guild, Memory, Message, Text
from memories.recall import recall_log
from memories.vocabulary import Kind, Layer, kinds_in

AGING = (Layer.WORKING, Layer.EPISODIC, Layer.SEMANTIC, Layer.PROCEDURAL)


def enforce(guild: Guild) -> int:
    """Returns how many memories and trivial messages were erased."""
    now, too_old = timezone.now(), Q(pk=None)
    for layer in AGING:
        if days := getattr(guild.policy, f"retention_{layer}_days"):
            oldest = now - timedelta(days=days)
            not_repeated = Q(affirmed_at=None) | Q(affirmed_at__lt=oldest)
            too_old |= Q(not_repeated, kind__in=kinds_in(layer), stated_at__lt=oldest)
    # Fragments are constants that someone wrote, not things that were learned.
    aged = guild.memories.surviving().filter(too_old, protected=False).exclude(kind=Kind.FRAGMENT)
    count = 0
    for member in guild.members.filter(pk__in=aged.values("member")):
        for ids in batched(list(aged.filter(member=member).values_list("pk", flat=True))):
            with open_ledger(member, "retention") as ledger:
                ledger.erase(list(Memory.objects.surviving().filter(pk__in=ids)))
            count += len(ids)
    count += _erase_trivial_messages(guild)
    recall_log.discard_old(guild)
    if count:
        scrub()
    return count


def _erase_trivial_messages(guild: Guild) -> int:
    """They were kept for the window alone, unless a memory quotes them."""
    policy, now = guild.policy, timezone.now()
    over = Q(pk=None)
    if policy.retention_working_days:
        over |= Q(citations=None, sent_at__lt=now - timedelta(days=policy.retention_working_days))
    if policy.retention_episodic_days:
        over |= Q(sent_at__lt=now - timedelta(days=policy.retention_episodic_days))
    trivial = Message.objects.filter(
        over, member__guild=guild, episode=None, stage=Message.Stage.DONE
    )
    # An archive's messages arrive before their episodes, and look trivial until then.
    arriving = Import.objects.filter(state__in=Import.UNFINISHED).values("pk")
    trivial = trivial.exclude(batch__in=arriving)
    return Text.objects.filter(pk__in=trivial.values("text")).blank()
