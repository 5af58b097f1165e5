from typing import Self, TypeVar
from uuid import UUID

from django.db import models
from django.db.models import Exists, OuterRef, Q

from memories import sql

M = TypeVar("M", bound=models.Model)


class PendingErasureQuerySet(models.QuerySet["PendingErasure"]):
    def of_member(self, guild_id: object, member_id: object) -> Self:
        return self.filter(Q(member=None) | Q(member=member_id), guild=guild_id)


class PendingErasure(models.Model):
    """An erasure of a persona's history, a member or a guild, for as long as rows are left.

    It covers what was said by `until`, and whatever else was stored when it began. Readers leave
    that out, so it is gone for them before the first row is.
    """

    id = models.UUIDField(primary_key=True)  # its receipt's
    guild = models.ForeignKey("Guild", models.CASCADE, related_name="+")
    member = models.ForeignKey("Member", models.CASCADE, null=True, related_name="+")
    persona = models.ForeignKey("Persona", models.CASCADE, null=True, related_name="+")
    until = models.DateTimeField()
    last_text_id = models.BigIntegerField()
    last_member_done = models.BigIntegerField(default=0)  # a guild's go in the order of their ids

    objects = PendingErasureQuerySet.as_manager()


@sql.compiled
def _any_pending() -> models.QuerySet[PendingErasure, UUID]:
    return PendingErasure.objects.values_list("pk", flat=True)[:1]


class ErasableQuerySet(models.QuerySet[M]):
    """Of memories or messages."""

    GUILD: str
    TIME: str  # when it was said
    PERSONA: models.F | models.Func

    def covered_by(self, pending: PendingErasure) -> Self:
        """Of the rows of one member whom it applies to."""
        earlier = Q(**{f"{self.TIME}__lte": pending.until}) | Q(text__lte=pending.last_text_id)
        if pending.persona_id is None:
            return self.filter(earlier)
        return self.alias(said_to=self.PERSONA).filter(earlier, said_to=pending.persona_id)

    def outside_erasures(self) -> Self:
        # There is seldom one, and asking costs less than compiling and planning the subquery.
        return self.uncovered() if _any_pending() else self

    def uncovered(self) -> Self:
        """As `outside_erasures`, without asking first: for a queryset that is compiled once."""
        covering = PendingErasure.objects.of_member(OuterRef(self.GUILD), OuterRef("member"))
        covering = covering.filter(
            Q(persona=None) | Q(persona=OuterRef("said_to")),
            Q(until__gte=OuterRef(self.TIME)) | Q(last_text_id__gte=OuterRef("text")),
        )
        return self.alias(said_to=self.PERSONA).exclude(Exists(covering))
