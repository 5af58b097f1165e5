"""Facts that a newer one may have ended, and settling which stands."""

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from console.api import resolve
from console.api.errors import PROBLEMS
from console.api.requests import AboutAnyone, Filters
from console.api.responses import MemoryOut
from governance.access import lookup
from governance.editing import settling
from governance.queries import updates

router = Router(tags=["memories"])


class UpdateListing(Filters, AboutAnyone):
    pass


class UpdateOut(BaseModel):
    newer: MemoryOut
    older: MemoryOut


class Updates(BaseModel):
    items: list[UpdateOut]
    count: int


@router.get("/updates", response={200: Updates, **PROBLEMS})
def list_updates(request: HttpRequest, query: Query[UpdateListing]) -> Updates:
    """Pairs of facts that the readers could not settle. Until someone does, recall gives both."""
    actor, guild, member = resolve.anyone(request, query)
    found = updates.unsettled(actor, guild, lookup.owner_or_guild(actor, guild, member))
    items = [
        UpdateOut(
            newer=MemoryOut.of(older.doubted_by, actor, guild),
            older=MemoryOut.of(older, actor, guild),
        )
        for older in query.page(found)
    ]
    return Updates(items=items, count=found.count())


class Settlement(AboutAnyone):
    keep: settling.Keep = Field(
        description="`newer` makes this fact a past value; `older` hides the newer one."
    )


@router.post("/memories/{id}/settle", response={200: MemoryOut, **PROBLEMS})
def settle_update(request: HttpRequest, id: str, body: Settlement) -> MemoryOut:
    """`id` is the older fact's."""
    actor, older = resolve.memory(request, body, id)
    settling.settle(actor, older, body.keep)
    return MemoryOut.of(older, actor, older.guild)
