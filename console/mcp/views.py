"""The streamable HTTP transport, in its simplest allowed form: one JSON reply to each POST."""

from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import BaseModel, ValidationError

from console.api import errors
from console.api.auth import KeyAuth
from console.mcp import protocol
from console.mcp.protocol import Request, RpcError
from console.mcp.tools import Tool
from console.runtime import outages
from console.runtime.problems import headers_for
from governance.access import actors, key_scope
from governance.models import ApiKey
from memories.errors import RefusedError

SERVER_ERROR = -32000
VERSION_HEADER = "MCP-Protocol-Version"


@csrf_exempt
@login_not_required
def serve(http: HttpRequest) -> HttpResponse:
    request = None
    try:
        key = _admit(http)
        request = _read(http)
        version = _version(http, request)
        if request.id is None:
            return HttpResponse(status=202)
        result = protocol.answer(request, version, partial(_run, http, key))
    except RpcError as error:
        return _refusal(request, error)
    except RefusedError as refusal:
        return _refusal(request, RpcError(SERVER_ERROR, str(refusal), status=refusal.status))
    except outages.DATABASE_ERRORS as outage:
        return _refusal(request, RpcError(SERVER_ERROR, outages.explain(outage), status=503))
    return JsonResponse({"jsonrpc": "2.0", "id": request.id, "result": result})


def _admit(http: HttpRequest) -> ApiKey:
    origin = http.headers.get("Origin")
    if origin and origin not in [settings.PUBLIC_URL, *settings.CORS_ALLOWED_ORIGINS]:
        raise RpcError(SERVER_ERROR, "Origin: is not in CORS_ALLOWED_ORIGINS", status=403)
    key = KeyAuth()(http)
    if key is None:
        raise RpcError(SERVER_ERROR, errors.NO_KEY, status=401)
    if http.method != "POST":
        raise RpcError(SERVER_ERROR, "method: there is no stream or session; POST", status=405)
    return key


def _read(http: HttpRequest) -> Request:
    try:
        return Request.model_validate_json(http.body)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise RpcError(protocol.PARSE_ERROR, "body: is not JSON in UTF-8") from None
        raise RpcError(protocol.INVALID_REQUEST, "body: must be one JSON-RPC request") from None


def _version(http: HttpRequest, request: Request) -> str:
    version = http.headers.get(VERSION_HEADER)
    if version is None or request.method == "initialize":
        return protocol.HANDSHAKE_VERSIONS[0]
    if version not in protocol.VERSIONS:
        offer: dict[str, Any] = {"supported": protocol.VERSIONS, "requested": version}
        raise RpcError(protocol.UNSUPPORTED_VERSION, "Unsupported protocol version", **offer)
    if version in protocol.PER_REQUEST_VERSIONS and request.id is not None:
        _require_true_headers(http, request)
    return version


def _require_true_headers(http: HttpRequest, request: Request) -> None:
    """A gateway may have let the request through for what its headers say."""
    params: dict[str, Any] = request.params or {}
    meta = params.get("_meta")
    if not isinstance(meta, dict) or protocol.META + "protocolVersion" not in meta:
        raise RpcError(protocol.INVALID_PARAMS, "params._meta: must name the protocol version")
    stated = {VERSION_HEADER: meta[protocol.META + "protocolVersion"], "Mcp-Method": request.method}
    if request.method == "tools/call":
        stated["Mcp-Name"] = params.get("name")
    for name, in_body in stated.items():
        if http.headers.get(name) != in_body:
            raise RpcError(protocol.HEADER_MISMATCH, f"{name}: does not match the body")


def _run(http: HttpRequest, key: ApiKey, tool: Tool) -> BaseModel:
    scope = key_scope.resolve(key, key_scope.Named.in_headers(http.headers))
    return tool.call(actors.of_key(key), scope)


def _refusal(request: Request | None, error: RpcError) -> JsonResponse:
    body = {"jsonrpc": "2.0", "id": request and request.id, "error": error.described}
    headers = {"Allow": "POST"} if error.status == 405 else headers_for(error.status)
    return JsonResponse(body, status=error.status, headers=headers)
