"""Reading back what `components/plan.html` puts in a form."""

from typing import Any
from uuid import UUID

from console.pages.guards import PageRequest
from governance.editing import plans
from memories.inputs import checked
from memories.models import Memory


def is_preview(request: PageRequest) -> bool:
    """A tick or a choice has changed, and the person wants to see the plan that it makes."""
    return "preview" in request.POST


def planned(
    request: PageRequest, act: plans.Act, memories: list[Memory], name: str = "plan"
) -> plans.Plan:
    """`name` tells apart two plans in one form."""
    ticked = [checked(UUID, one, "also") for one in request.POST.getlist(f"{name}_also")]
    standing = Memory.objects.filter(pk__in=ticked).surviving().values_list("pk", flat=True)
    return plans.plan(request.actor, act, memories, list(standing) if ticked else [])


def carry_out(
    request: PageRequest, plan: plans.Plan, name: str = "plan", **options: Any
) -> plans.Receipt:
    return plans.carry_out(plan, token=request.POST.get(name, ""), **options)
