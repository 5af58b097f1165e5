"""Exports. A file is imported from the console or the command line, which can preview it."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Query, Router
from pydantic import BaseModel, Field

from console.api import resolve
from console.api.errors import PROBLEMS
from console.api.requests import AboutMember, InGuild
from console.downloads import attachment
from governance.access.actors import Permission
from governance.transfer.exporting import service

router = Router()


class InFormat(BaseModel):
    format: service.Format = Field(
        "confidante", description="JSON Lines with all history, or Markdown for a person to read."
    )


class MemberExport(AboutMember, InFormat):
    pass


class GuildExport(InGuild, InFormat):
    pass


def _a_file(*content_types: str) -> dict[str, Any]:
    content = {name: {"schema": {"type": "string", "format": "binary"}} for name in content_types}
    return {
        "response": {200: None, **PROBLEMS},
        "openapi_extra": {"responses": {200: {"description": "The file", "content": content}}},
    }


@router.get("/members/export", tags=["members"], **_a_file(service.JSON_LINES, service.MARKDOWN))
def export_member(request: HttpRequest, query: Query[MemberExport]) -> HttpResponseBase:
    """All that is held about them. Send it to them alone: it has their private text."""
    actor, member = resolve.member(request, query)
    return attachment(service.download(actor, member.guild, member, query.format))


@router.get("/guilds/export", tags=["operations"], **_a_file(service.JSON_LINES, service.ZIP))
def export_guild(request: HttpRequest, query: Query[GuildExport]) -> HttpResponseBase:
    """Needs an operator key. Markdown comes as a zip, with one file per member."""
    actor, guild = resolve.guild(request, query, Permission.ADMINISTER)
    return attachment(service.download(actor, guild, None, query.format))
