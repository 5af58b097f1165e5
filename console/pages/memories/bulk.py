"""One action on many memories. Each is done or skipped by itself, and the skipped are listed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpResponse
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from console.pages.errors import sentence
from console.pages.guards import PageRequest, guild_page
from console.pages.memories.detail import find
from console.pages.responses import done, in_guild, show, whence
from governance.access.actors import Actor, Permission
from governance.editing import adjustments, hiding
from governance.erasure import service as erasure
from memories.errors import InvalidError, RefusedError
from memories.inputs import checked
from memories.models import Memory
from memories.vocabulary import Privacy, Status

MOST_SELECTED = 80  # their ids must fit in the address that undoes the action


@dataclass(frozen=True)
class Deed:
    outcome: str
    act: Callable[[Actor, Memory], object]
    undone_by: str = ""


DEEDS = {
    "hide": Deed("hidden", hiding.hide, undone_by="unhide"),
    "unhide": Deed("restored", hiding.unhide),
    "protect": Deed("protected", partial(adjustments.adjust, protected=True), "unprotect"),
    "unprotect": Deed("no longer protected", partial(adjustments.adjust, protected=False)),
    "erase": Deed("erased", erasure.erase_memory),
    **{
        privacy.value: Deed(
            f"set to “{privacy.label}”", partial(adjustments.adjust, privacy=privacy)
        )
        for privacy in Privacy
    },
}


@require_POST
@guild_page(Permission.EDIT)
def apply(request: PageRequest) -> HttpResponse:
    asked = request.POST if "action" in request.POST else request.GET  # an undo is all address
    action, selected = asked.get("action", ""), dict.fromkeys(asked.getlist("selected"))
    if action not in DEEDS:
        raise InvalidError("action", "is not one that can be done to many memories")
    if not 1 <= len(selected) <= MOST_SELECTED:
        raise RefusedError(f"Select between 1 and {MOST_SELECTED} memories.")
    memories = [find(request, checked(UUID, one, "selected")) for one in selected]
    if action == "erase" and "confirmed" not in asked:
        return _preview_erasure(request, memories)

    deed, changed, skipped = DEEDS[action], [], []
    for memory in memories:
        seq = memory.seq
        try:
            deed.act(request.actor, memory)
        except RefusedError as refusal:
            is_gone_too = action == "erase" and memory.seq != seq  # with an earlier one of these
            if not is_gone_too:
                skipped.append((find(request, memory.pk), sentence(str(refusal))))
                continue
        if memory.seq == seq:
            skipped.append((memory, "It needed no change."))
        else:
            changed.append(memory.pk.hex)

    notice = f"{len(changed)} memor{pluralize(len(changed), 'y,ies')} {deed.outcome}."
    back, undo = whence(request, in_guild(request, "memories")), ""
    if changed and deed.undone_by:
        undo = f"{request.path}?{urlencode({'action': deed.undone_by, 'selected': changed}, True)}"
    if not skipped:
        return done(request, notice, back, undo=undo)
    return show(
        request, "memories/skipped.html", notice=notice, skipped=skipped, back=back, undo=undo
    )


def _preview_erasure(request: PageRequest, memories: list[Memory]) -> HttpResponse:
    surviving = [memory for memory in memories if memory.status != Status.ERASED]
    plans = [erasure.preview_memory(request.actor, memory) for memory in surviving]
    erased = {one for plan in plans for one in plan.erased.values()}
    whole = {one.message_id for one in erased if one.message_id}
    reach = {
        "memories": len(erased) - len(whole),
        "messages_erased": len(whole),
        "messages_masked": len({pk for plan in plans for pk in plan.masked} - whole),
    }
    return show(request, "memories/erase_many.html", memories=memories, reach=reach)
