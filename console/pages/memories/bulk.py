"""One action on many memories, by one plan. Those that it cannot apply to are listed."""

from dataclasses import dataclass
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpResponse
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from console.pages.errors import sentence
from console.pages.guards import PageRequest, guild_page
from console.pages.memories import planning
from console.pages.memories.detail import find
from console.pages.responses import done, in_guild, show, whence
from governance.access.actors import Permission
from governance.editing import forgetting, plans
from governance.editing.adjustments import Adjust
from memories.errors import InvalidError, RefusedError
from memories.inputs import checked
from memories.models import Memory
from memories.vocabulary import Privacy

MOST_SELECTED = 80  # their ids must fit in the address that undoes the action


@dataclass(frozen=True)
class Deed:
    outcome: str
    act: plans.Act | None  # None unhides, which follows the plan that hiding recorded
    undone_by: str = ""


DEEDS = {
    "hide": Deed("hidden", forgetting.Hide(), undone_by="unhide"),
    "unhide": Deed("restored", None),
    "protect": Deed("protected", Adjust(protected=True), "unprotect"),
    "unprotect": Deed("no longer protected", Adjust(protected=False)),
    "erase": Deed("erased", forgetting.Erase()),
    **{one.value: Deed(f"set to “{one.label}”", Adjust(privacy=one)) for one in Privacy},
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
    deed, before = DEEDS[action], {memory: memory.seq for memory in memories}
    refusals, others = {}, 0
    for memory in memories:
        try:
            (deed.act.require if deed.act else forgetting.unhide)(request.actor, memory)
        except RefusedError as refusal:
            refusals[memory] = sentence(str(refusal))
    if deed.act:
        plan = planning.planned(request, deed.act, [one for one in memories if one not in refusals])
        if deed.act.erases and ("confirmed" not in asked or planning.is_preview(request)):
            return show(request, "memories/erase_many.html", memories=memories, plan=plan)
        try:
            others = len(planning.carry_out(request, plan).plan.follows) + len(plan.ticked)
        except plans.StalePlanError as stale:
            shown = {"memories": memories, "plan": stale.plan, "stale": sentence(str(stale))}
            return show(request, "memories/erase_many.html", **shown)

    now = dict(Memory.objects.filter(pk__in=[one.pk for one in memories]).values_list("pk", "seq"))
    changed = [one.pk.hex for one in memories if now[one.pk] != before[one]]
    skipped = [
        (one, refusals.get(one, "It needed no change."))
        for one in memories
        if now[one.pk] == before[one]
    ]
    notice = f"{len(changed)} memor{pluralize(len(changed), 'y,ies')} {deed.outcome}."
    notice += f" So {pluralize(others, 'was,were')} {others} that went with that." if others else ""
    back, undo = whence(request, in_guild(request, "memories")), ""
    if changed and deed.undone_by:
        undo = f"{request.path}?{urlencode({'action': deed.undone_by, 'selected': changed}, True)}"
    if not skipped:
        return done(request, notice, back, undo=undo)
    return show(
        request, "memories/skipped.html", notice=notice, skipped=skipped, back=back, undo=undo
    )
