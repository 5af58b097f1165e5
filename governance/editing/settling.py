"""A person's word on an update that the readers could not settle."""

from enum import StrEnum, auto

from governance import audit
from governance.access import lookup, permissions
from governance.access.actors import Actor
from governance.editing import forgetting
from memories.errors import ConflictError
from memories.models import Memory
from memories.vocabulary import Action, Status
from memories.writeback import slots

SETTLED_ALREADY = "status: no newer fact puts this one in doubt; it may have been settled already"


class Keep(StrEnum):
    NEWER = auto()  # the older one becomes a past value
    OLDER = auto()  # the newer one is hidden
    BOTH = auto()


def settle(actor: Actor, older: Memory, keep: Keep, newer: Memory | None = None) -> None:
    """With `newer`, only if that is still the fact that puts `older` in doubt."""
    permissions.to_rewrite(actor, older)
    with lookup.changing(actor, older) as ledger:
        in_doubt = Memory.objects.unsettled().filter(pk=older.pk)
        doubter = Memory.objects.with_text().filter(pk__in=in_doubt.values("doubted_by")).first()
        if not doubter or newer not in (None, doubter):
            raise ConflictError(SETTLED_ALREADY)
        doubter.member = older.member
        permissions.to_rewrite(actor, doubter)
        if keep == Keep.NEWER:
            slots.supersede(ledger, older, doubter, at=slots.last_said(doubter))
        elif keep == Keep.BOTH:
            ledger.change(older, Action.SETTLED, doubted_by_id=None)
        else:
            forgetting.forget(actor, [doubter], "hide")
        audit.record(
            actor, "memory.settled", older.guild, memory=older.pk, to=doubter.pk, keep=keep
        )


def reopen(actor: Actor, older: Memory, newer: Memory) -> None:
    """Undo `settle`, whichever was kept."""
    for memory in (older, newer):
        permissions.to_rewrite(actor, memory)
    with lookup.changing(actor, older) as ledger:
        doubts = older.events.filter(action=Action.DOUBTED)
        if not doubts.filter(data__set__doubted_by_id=str(newer.pk)).exists():
            raise ConflictError("status: these two were never in doubt")
        newer.refresh_from_db(fields=["status"])
        newer.member = older.member
        if newer.status == Status.HIDDEN:
            forgetting.unhide(actor, newer)
        lookup.expect(newer, Status.ACTIVE)
        if older.status == Status.SUPERSEDED and older.superseded_by_id == newer.pk:
            slots.reinstate(ledger, older)
        lookup.expect(older, Status.ACTIVE)
        slots.doubt(ledger, older, newer)
        audit.record(actor, "memory.unsettled", older.guild, memory=older.pk, to=newer.pk)
