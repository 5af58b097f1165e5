"""The audit entries that an actor may read."""

from django.db.models import Q, QuerySet

from governance.access.actors import Actor, Power
from governance.models import AuditEntry
from memories.models import Guild


def entries(actor: Actor, guild: Guild) -> QuerySet[AuditEntry]:
    actor.require(Power.AUDIT, guild)
    visible = Q(guild=guild) | Q(guild=None) if Power.AUDIT in actor.everywhere else Q(guild=guild)
    return AuditEntry.objects.filter(visible).order_by("-at", "-pk")
