"""The audit entries that an actor may read."""

from django.db.models import Q, QuerySet

from governance.access.actors import Actor, Permission
from governance.models import AuditEntry
from memories.models import Guild


def entries(actor: Actor, guild: Guild) -> QuerySet[AuditEntry]:
    actor.require(Permission.AUDIT, guild)
    visible = (
        Q(guild=guild) | Q(guild=None) if Permission.AUDIT in actor.everywhere else Q(guild=guild)
    )
    return AuditEntry.objects.filter(visible).order_by("-at", "-pk")
