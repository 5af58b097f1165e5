"""Finding a guild's members."""

from django.db.models import F, Q, QuerySet

from governance.access.actors import Actor, Power
from memories.errors import NotFoundError
from memories.models import Guild, Member
from memories.models.tenancy import COMMONS


def members(actor: Actor, guild: Guild, search: str = "") -> QuerySet[Member]:
    """Those who spoke last come first. `search` is part of a name, or a whole id."""
    actor.require(Power.READ, guild)
    found = guild.members.exclude(key=COMMONS).select_related("name")
    if search := search.strip():
        found = found.filter(Q(name__body__icontains=search.removeprefix("@")) | Q(key=search))
    return found.order_by(F("last_message_at").desc(nulls_last=True), "-pk")


def find(actor: Actor, guild: Guild, member_id: int) -> Member:
    member = members(actor, guild).filter(pk=member_id).first()
    if member is None:
        raise NotFoundError("There is no such member.")
    return member
