"""Finding a guild's members."""

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from governance.access.actors import Actor, Permission
from governance.queries.searching import containing
from memories.errors import NotFoundError
from memories.models import Guild, Member, Memory
from memories.models.tenancy import GUILD_OWNER


def members(actor: Actor, guild: Guild, search: str = "") -> QuerySet[Member]:
    """Those who spoke last come first. `search` is part of a name, or a whole id."""
    actor.require(Permission.READ, guild)
    found = guild.members.exclude(key=GUILD_OWNER).select_related("name")
    if search := search.strip():
        bare = search.strip("<@!>") or search  # as a Discord mention is pasted
        found = found.filter(containing("name__body", bare) | Q(key__in=[search, bare]))
    return found.order_by(F("last_message_at").desc(nulls_last=True), "-pk")


def remembered(actor: Actor, guild: Guild, search: str = "") -> QuerySet[Member]:
    """Without those who were erased, or only ever asked about. A pause is something held."""
    held = Memory.objects.surviving().filter(member=OuterRef("pk"))
    return members(actor, guild, search).filter(Exists(held) | Q(paused=True))


def find(actor: Actor, guild: Guild, member_id: int) -> Member:
    member = members(actor, guild).filter(pk=member_id).first()
    if member is None:
        raise NotFoundError("There is no such member.")
    return member


def memories_learned(listed: list[Member]) -> dict[int, int]:
    """How many each has in use, messages aside, by member id."""
    # Member by member: asked for all at once, PostgreSQL reads the whole guild's instead.
    learned = Memory.objects.derived().active().filter(member=OuterRef("pk"))
    counted = Subquery(learned.values("member").annotate(count=Count("pk")).values("count"))
    page = Member.objects.filter(pk__in=[member.pk for member in listed])
    return dict(page.values_list("pk", Coalesce(counted, 0)))
