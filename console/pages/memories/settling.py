"""Settling an update in one click, and undoing that, for staff and on a member's own page."""

from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from console.pages.guards import PageRequest, guild_page, member_page
from console.pages.responses import done, in_guild, whence
from governance.access import lookup
from governance.editing import settling
from governance.editing.settling import Keep
from memories.inputs import checked
from memories.models import Member

NOTICES = {
    Keep.NEWER: "The older one is now in the past.",
    Keep.OLDER: "The newer one is hidden.",
    Keep.BOTH: "Both are kept.",
}
UNDO = "undo"


@require_POST
@guild_page()
def as_staff(request: PageRequest, older_id: UUID, newer_id: UUID, keep: str) -> HttpResponse:
    undo = in_guild(request, "settle_update", older_id, newer_id, UNDO)
    back = whence(request, in_guild(request, "memory", older_id))
    return _settle(request, None, (older_id, newer_id), keep, back, undo)


@require_POST
@member_page
def as_member(request: PageRequest, older_id: UUID, newer_id: UUID, keep: str) -> HttpResponse:
    undo = reverse("own_settle", args=[older_id, newer_id, UNDO])
    return _settle(request, request.member, (older_id, newer_id), keep, reverse("own_facts"), undo)


def _settle(
    request: PageRequest,
    owner: Member | None,
    ids: tuple[UUID, UUID],
    keep: str,
    back: str,
    undo: str,
) -> HttpResponse:
    older, newer = (lookup.memory(request.actor, request.guild, one, owner) for one in ids)
    if keep == UNDO:
        settling.reopen(request.actor, older, newer)
        return done(request, "It is unsettled again.", back)
    kept = checked(Keep, keep, "keep")
    settling.settle(request.actor, older, kept, newer)
    return done(request, NOTICES[kept], back, undo=undo)
