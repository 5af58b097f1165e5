"""The routes, under the paths of both the current client and its 1.x releases."""

import ast
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Query

from console.api import errors
from console.api.auth import KeyAuth, actor_of, key_of
from console.api.routes import Renderer
from console.mem0 import adding, filters, replies, versions
from console.mem0.replies import Json
from console.mem0.requests import Addition, Addressed, Batch, Filtered, Page, Search, Update
from console.runtime.problems import problem
from governance import conversation
from governance.access import key_scope, lookup
from governance.editing import annotating, corrections, forgetting, plans
from governance.erasure import service as erasure
from governance.queries import browsing, exposed, filtering, roster
from memories import annotations
from memories.errors import InvalidError, NotFoundError
from memories.inputs import as_uuid, checked
from memories.models import Memory
from memories.scope import Scope
from memories.vocabulary import Status

USUAL_RESULTS, USUAL_PAGE = 10, 100
NO_BUDGET = 10_000_000  # `top_k` is mem0's only limit
NOT_OFFERED = (
    r"^(?:v1/(?:memories|entities|events?|exports|feedback|summary)|v[23]"
    r"|api/v1/(?:orgs|webhooks))/"
)


class TokenAuth(KeyAuth):
    openapi_scheme = "token"


api = NinjaAPI(auth=TokenAuth(), renderer=Renderer(), openapi_url=None, urls_namespace="mem0")
errors.handle_with(api)


@api.get("/v1/ping/")
def ping(request: HttpRequest) -> Json:
    """The client refuses to start without an organisation and a project."""
    return {"status": "ok", "org_id": "confidante", "project_id": "confidante", "user_email": None}


@api.post("/v1/memories/")
@api.post("/v3/memories/add/")
def add(request: HttpRequest, body: Addition) -> Json:
    selection = filters.read(body)
    if selection.test:
        raise InvalidError("filters", "can hold only ids when adding")
    return adding.add(actor_of(request), selection.scope(request), body, selection.run)


@api.post("/v2/memories/search/")
@api.post("/v3/memories/search/")
def search(request: HttpRequest, body: Search) -> Json:
    actor, selection = actor_of(request), filters.read(body)
    scope, count = selection.scope(request), body.top_k or body.limit or USUAL_RESULTS
    only = filtering.recallable(actor, scope, selection.wanted, selection.test)
    if only is None and scope.guild.policy.community_memory != "off":  # `user_id` means one member
        only = set(scope.member.memories.active().values_list("pk", flat=True))
    recall = conversation.recall(
        actor,
        scope,
        body.query,
        limit=2 * count,  # a fact and its message make one result
        budget_tokens=NO_BUDGET,
        with_window=False,
        only=only,
    )
    found = [one for one in replies.results(recall.items, scope) if one["score"] >= body.threshold]
    return {"results": _with_only(body.fields, found[:count])}


@api.post("/v2/memories/")
@api.post("/v3/memories/")
def get_all(request: HttpRequest, body: Filtered, query: Query[Page]) -> Json:
    selection = filters.read(body)
    scope = selection.scope(request)
    found = exposed.memories(actor_of(request), scope, selection.wanted, selection.test)
    size = query.page_size or body.top_k or body.limit or USUAL_PAGE
    page = browsing.displayed(found[size * (query.page - 1) : size * query.page])

    def address(number: int) -> str | None:
        exists = number >= 1 and size * (number - 1) < len(found)
        return request.build_absolute_uri(f"?page={number}&page_size={size}") if exists else None

    return {
        "count": len(found),
        "next": address(query.page + 1),
        "previous": address(query.page - 1),
        "results": _with_only(body.fields, [replies.described(one, scope) for one in page]),
    }


@api.get("/v1/memories/{id}/")
def get(request: HttpRequest, id: str) -> Json:
    scope, memory = _exposed(request, id)
    return replies.described(memory, scope)


@api.put("/v1/memories/{id}/")
def update(request: HttpRequest, id: str, body: Update) -> Json:
    actor, (scope, memory) = actor_of(request), _exposed(request, id)
    annotating.require_future(body.expiration_date)
    told: Json = {"notice": "", "also_mentions": []}
    if body.text and body.text != memory.body:
        receipt = plans.carry_out(plans.plan(actor, corrections.Correct(body.text), [memory]))
        memory, notice = receipt.decisions[0].memory, receipt.decisions[0].reason
        told = {"notice": notice, "also_mentions": _mentions(request, scope, receipt)}
    metadata, run = body.metadata, annotations.of(memory).metadata.get(filters.RUN)
    is_cleared = "expiration_date" in body.model_fields_set
    annotating.annotate(
        actor,
        memory,
        metadata=metadata | {filters.RUN: run} if run and metadata is not None else metadata,
        expires_at=body.expiration_date or ("never" if is_cleared else None),
    )
    described = replies.described(memory, scope)
    return described | told | {"text": described["memory"]}


@api.delete("/v1/memories/{id}/")
def delete(request: HttpRequest, id: str) -> Json:
    """Its earlier versions always go with it, which is what `delete_linked` asks for."""
    scope, memory = _unerased(request, id)
    receipt = forgetting.forget(actor_of(request), [memory], "erase")
    return {
        "message": "Memory erased.",
        "erasure_id": receipt.erasures[0].pk,
        "reach": receipt.plan.counts,
        "also_mentions": _mentions(request, scope, receipt),
    }


@api.get("/v1/memories/{id}/history/")
def history(request: HttpRequest, id: str) -> list[Json]:
    scope, memory = _find(request, id)
    if memory.status != Status.ERASED:
        memory = exposed.memory(actor_of(request), scope, memory.pk)
    return replies.history(memory)


@api.delete("/v1/memories/")
def delete_all(request: HttpRequest) -> Json:
    sent = {name: _literal(name, value) for name, value in request.GET.items()}
    return _erase(request, checked(Addressed, sent, "query"))


@api.delete("/v2/entities/{kind}/{path:name}/")
def delete_user(request: HttpRequest, kind: str, name: str) -> Json:
    if kind != "user":
        raise InvalidError("user_id", "is required: call delete_all with it, and any other id")
    return _erase(request, checked(Addressed, {"user_id": name}))


@api.get("/v1/entities/")
def users(request: HttpRequest) -> Json:
    """Unpaged, since `reset` erases those of one reply and says that all are gone."""
    actor, named = actor_of(request), key_scope.Named.in_headers(request.headers)
    guild = lookup.guild(actor, key_scope.guild(key_of(request), named.guild))
    keys = roster.remembered(actor, guild).values_list("key", flat=True)
    found = [{"id": key, "name": key, "type": "user"} for key in keys]
    return {"count": len(found), "next": None, "previous": None, "results": found}


@api.put("/v1/batch/")
def batch_update(request: HttpRequest, body: Batch) -> Json:
    for one in body.memories:  # so that one wrong id changes nothing
        _exposed(request, one.memory_id)
    for one in body.memories:
        update(request, one.memory_id, one)
    return {"message": f"{len(body.memories)} updated."}


@api.delete("/v1/batch/")
def batch_delete(request: HttpRequest, body: Batch) -> Json:
    return _erase_all(request, [_unerased(request, one.memory_id)[1] for one in body.memories])


def _erase(request: HttpRequest, sent: Addressed) -> Json:
    actor, selection = actor_of(request), filters.read(sent)
    if "user" not in selection.ids:  # to mem0 that means everyone, and to the key its own member
        raise InvalidError("user_id", "is required, since one member is erased at a time")
    scope = selection.scope(request)
    persona = scope.persona if "persona" in selection.ids else None
    if not (selection.run or selection.test):
        receipt = erasure.erase_member(actor, scope.member, persona=persona)
        told = {"erasure_id": receipt.pk, "state": receipt.state, "reach": receipt.reach}
        return {"message": "Memories erased.", **told}
    held = browsing.memories(actor, scope.guild, member=scope.member, status=None)
    held = held.exclude(status=Status.ERASED)
    held = held.filter(persona=persona) if persona else held
    found = filtering.matching(actor, scope.guild, held, selection.wanted, selection.test)
    return _erase_all(request, list(found))


def _erase_all(request: HttpRequest, memories: list[Memory]) -> Json:
    plan = forgetting.forget(actor_of(request), memories, "erase").plan
    return {"message": f"{len(plan.named)} erased.", "reach": plan.counts}


def _mentions(request: HttpRequest, scope: Scope, receipt: plans.Receipt) -> list[Json]:
    """mem0's client has no way to tick them, so they are left, and told."""
    heard = exposed.among(actor_of(request), scope, receipt.plan.also_mentions)
    return [replies.described(one, scope) for one in browsing.displayed(heard)]


def _found(request: HttpRequest, memory_id: str) -> Memory:
    """mem0 names neither guild nor member with an id, so any that the key reaches will do."""
    actor = actor_of(request)
    guild = actor.guilds().filter(memories__pk=as_uuid(memory_id) or UUID(int=0)).first()
    if guild is None:
        raise NotFoundError("id: no such memory")
    return lookup.memory(actor, lookup.guild(actor, guild.key), memory_id)


def _find(request: HttpRequest, memory_id: str) -> tuple[Scope, Memory]:
    """Its latest version, and the scope of its member and persona in this key's room."""
    memory = _found(request, memory_id)
    if memory.member.is_guild_owner:
        raise NotFoundError("id: no such memory")
    if (latest := versions.latest(memory)) != memory:
        memory = _found(request, str(latest.pk))
    ids = {"guild": memory.guild.key, "user": memory.member.key}
    ids |= {"persona": memory.persona.key} if memory.persona else {}
    return filters.scope_of(request, ids), memory


def _exposed(request: HttpRequest, memory_id: str) -> tuple[Scope, Memory]:
    scope, memory = _find(request, memory_id)
    return scope, exposed.memory(actor_of(request), scope, memory.pk)


def _unerased(request: HttpRequest, memory_id: str) -> tuple[Scope, Memory]:
    scope, memory = _find(request, memory_id)
    if memory.status == Status.ERASED:
        raise NotFoundError("id: no such memory")
    return scope, memory


def _literal(name: str, value: Any) -> Any:
    """The client puts `filters` in the address as Python would print it."""
    try:
        return ast.literal_eval(value) if name == "filters" else value
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise InvalidError(name, "must be an object") from None


def _with_only(fields: list[str], results: list[Json]) -> list[Json]:
    return [{name: one.get(name) for name in ["id", *fields]} if fields else one for one in results]


@csrf_exempt
def not_offered(request: HttpRequest) -> HttpResponse:
    detail = "Confidante does not offer this part of mem0's API; docs/mem0.md lists what it does."
    return problem(400, detail)


def urls() -> tuple[list[Any], str, str]:
    patterns, app_name, namespace = api.urls
    # Its root would take the address of the home page.
    routes: list[Any] = [one for one in patterns if str(one.pattern)]
    routes.append(re_path(NOT_OFFERED, not_offered, name="not_offered"))
    for route in routes:
        route.callback = login_not_required(route.callback)
    return routes, app_name, namespace
