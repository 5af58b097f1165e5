"""MCP's JSON-RPC methods. No state is kept between requests, so any web process can answer."""

import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, StrictInt, StrictStr

from console.mcp.tools import TOOLS, Tool
from memories.errors import RefusedError
from memories.inputs import checked

Json = dict[str, Any]
RunTool = Callable[[Tool], BaseModel]

WORDS = tomllib.loads(Path(__file__).with_name("tools.toml").read_text(encoding="utf-8"))
SERVER = {"name": "confidante", "title": "Confidante", "version": "1"}
ABOUT = {"capabilities": {"tools": {}}, "instructions": WORDS["instructions"]}
# Newest first. The earlier revisions open with `initialize`; the later name themselves each time.
HANDSHAKE_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
PER_REQUEST_VERSIONS = ["2026-07-28"]
VERSIONS = [*PER_REQUEST_VERSIONS, *HANDSHAKE_VERSIONS]
META = "io.modelcontextprotocol/"
CACHEABLE = {"cacheScope": "public", "ttlMs": 3_600_000}

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
HEADER_MISMATCH, UNSUPPORTED_VERSION = -32020, -32022


class RpcError(Exception):
    def __init__(self, code: int, message: str, *, status: int = 400, **data: Any) -> None:
        super().__init__(message)
        self.status = status
        self.described = {"code": code, "message": message} | ({"data": data} if data else {})


class Request(BaseModel):
    jsonrpc: Literal["2.0"]
    id: StrictInt | StrictStr | None = None  # a notification has none
    method: str
    params: Json | None = None


def answer(request: Request, version: str, run: RunTool) -> Json:
    params, is_per_request = request.params or {}, version in PER_REQUEST_VERSIONS
    match request.method:
        case "initialize" if not is_per_request:
            asked = params.get("protocolVersion")
            agreed = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
            result = ABOUT | {"protocolVersion": agreed, "serverInfo": SERVER}
        case "server/discover" if is_per_request:
            result = ABOUT | CACHEABLE | {"supportedVersions": VERSIONS}
        case "ping":
            result = {}
        case "tools/list":
            result = {"tools": _described_tools()} | (CACHEABLE if is_per_request else {})
        case "tools/call":
            result = _call(params, run)
        case _:
            # To a client that shook hands, a 404 would mean that its session had ended.
            status = 404 if is_per_request else 200
            raise RpcError(METHOD_NOT_FOUND, "This server has only tools.", status=status)
    if is_per_request:
        return result | {"resultType": "complete", "_meta": {META + "serverInfo": SERVER}}
    return result


def _call(params: Json, run: RunTool) -> Json:
    """A refusal is a result and not a protocol error, so that the model reads it."""
    tool = TOOLS.get(str(params.get("name")))
    if tool is None:
        raise RpcError(INVALID_PARAMS, f"name: must be one of {', '.join(TOOLS)}", status=200)
    arguments = params.get("arguments") or {}
    if isinstance(arguments, dict):  # models write null or "" for what they mean to leave out
        arguments = {name: value for name, value in arguments.items() if value not in (None, "")}
    try:
        result = run(checked(tool, arguments, "arguments"))
    except RefusedError as refusal:
        return {"content": [{"type": "text", "text": str(refusal)}], "isError": True}
    return {
        "content": [{"type": "text", "text": result.model_dump_json()}],
        "structuredContent": result.model_dump(mode="json"),
    }


@cache
def _described_tools() -> list[Json]:
    return [
        {
            "name": name,
            "title": words["title"],
            "description": words["description"],
            "inputSchema": TOOLS[name].model_json_schema(),
            "outputSchema": get_type_hints(TOOLS[name].call)["return"].model_json_schema(),
            "annotations": words["hints"] | {"openWorldHint": False},
        }
        for name, words in WORDS["tools"].items()
    ]
