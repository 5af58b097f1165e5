"""Erasing by age, layer by layer. It leaves no tombstone: the member may tell it all again."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.access.actors import Actor, Permission
from governance.erasure.removal import Removal
from governance.models import Import
from memories.ledger.writer import open_ledger
from memories.models import Guild, Memory, Message, Text
from memories.policy import Policy
from memories.privacy.scrub import scrub
from memories.recall import recall_log
from memories.vocabulary import Kind, Layer, kinds_in
from memories.writeback import withdrawal

AGING = (Layer.WORKING, Layer.EPISODIC, Layer.SEMANTIC, Layer.PROCEDURAL)
LIMITS = {layer: f"retention_{layer}_days" for layer in AGING}
ABANDONED = "retention_abandoned_days"
MEMORIES_PER_STEP = 100
ABANDONED_PER_STEP = 10  # each takes queries of its own
ROWS_PER_STEP = 500


def erase_some(guild: Guild) -> int:
    """One short step. Returns how much it erased: 0 when nothing is too old."""
    if count := _erase_memories(guild) or _erase_trivial_messages(guild) or _erase_abandoned(guild):
        scrub()
    return count or recall_log.discard_old(guild, ROWS_PER_STEP)


def preview(actor: Actor, guild: Guild | None, setting: str, days: int) -> int:
    """How much this one limit would erase now. Without a guild: in all that have no own limit."""
    if guild:
        actor.require(Permission.ADMINISTER, guild)
    else:
        actor.require_everywhere()
    guilds = [guild] if guild else Guild.objects.exclude(settings__has_key=setting)
    limit = Policy.model_validate(dict.fromkeys([*LIMITS.values(), ABANDONED], 0) | {setting: days})
    return sum(
        old(one, limit).count()
        for one in guilds
        for old in (_old_memories, _old_trivial_messages, _old_abandoned)
    )


def _old_memories(guild: Guild, policy: Policy) -> QuerySet[Memory]:
    now, too_old = timezone.now(), Q(pk=None)
    for layer, setting in LIMITS.items():
        if days := getattr(policy, setting):
            oldest = now - timedelta(days=days)
            not_repeated = Q(affirmed_at=None) | Q(affirmed_at__lt=oldest)
            too_old |= Q(not_repeated, kind__in=kinds_in(layer), stated_at__lt=oldest)
    # Fragments are constants that someone wrote, not things that were learned.
    return guild.memories.surviving().filter(too_old, protected=False).exclude(kind=Kind.FRAGMENT)


def _erase_memories(guild: Guild) -> int:
    aged = _old_memories(guild, guild.policy)
    if (first := aged.select_related("member__guild").order_by("member").first()) is None:
        return 0
    ids = list(aged.filter(member=first.member).values_list("pk", flat=True)[:MEMORIES_PER_STEP])
    with open_ledger(first.member, "retention") as ledger:
        erased = list(aged.filter(pk__in=ids))
        ledger.erase(erased)
        withdrawal.release_followers(ledger, erased, set())
    return len(ids)


def _old_trivial_messages(guild: Guild, policy: Policy) -> QuerySet[Message]:
    """They were kept for the window alone, unless a memory quotes them."""
    now, over = timezone.now(), Q(pk=None)
    if policy.retention_working_days:
        over |= Q(citations=None, sent_at__lt=now - timedelta(days=policy.retention_working_days))
    if policy.retention_episodic_days:
        over |= Q(sent_at__lt=now - timedelta(days=policy.retention_episodic_days))
    trivial = Message.objects.filter(
        over, member__guild=guild, episode=None, stage=Message.Stage.DONE
    )
    # An archive's messages arrive before their episodes, and look trivial until then.
    arriving = Import.objects.filter(state__in=Import.UNFINISHED).values("pk")
    return trivial.exclude(batch__in=arriving).filter(text__salt__gt="")


def _erase_trivial_messages(guild: Guild) -> int:
    trivial = _old_trivial_messages(guild, guild.policy)
    ids = list(trivial.values_list("pk", flat=True)[:ROWS_PER_STEP])
    return Text.objects.filter(pk__in=trivial.filter(pk__in=ids).values("text")).blank()


def _old_abandoned(guild: Guild, policy: Policy) -> QuerySet[Message]:
    oldest = timezone.now() - timedelta(days=policy.retention_abandoned_days)
    old = Message.objects.filter(member__guild=guild, abandoned_at__lt=oldest, text__salt__gt="")
    return old.exclude(episode__protected=True) if policy.retention_abandoned_days else old.none()


def _erase_abandoned(guild: Guild) -> int:
    old = _old_abandoned(guild, guild.policy)
    if (first := old.select_related("member__guild").order_by("pk").first()) is None:
        return 0
    with open_ledger(first.member, "retention") as ledger:
        theirs = old.filter(member=first.member).select_related("text", "episode__text", "persona")
        messages = list(theirs[:ABANDONED_PER_STEP])
        Removal.of_messages(first.member, messages, echoes=False).carry_out(ledger)
    return len(messages)
