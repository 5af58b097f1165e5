"""The OpenAPI document, with the words and examples of `reference.toml` set into it."""

import tomllib
from collections import ChainMap
from pathlib import Path
from typing import Any

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from console.api.requests import LEFT_TO_KEY

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
JSON = "application/json"


class DocumentedAPI(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        document = super().get_openapi_schema(**options)
        document["info"]["description"] = WORDS["description"]
        document["tags"] = [{"name": n, "description": d} for n, d in WORDS["tags"].items()]
        for methods in document["paths"].values():
            for operation in methods.values():
                _illustrate(operation)
                _add_warnings(operation, document["components"]["schemas"])
        return document


def _add_warnings(operation: dict[str, Any], schemas: dict[str, Any]) -> None:
    warnings = {"type": "array", "items": {"type": "string"}, "description": WORDS["warnings"]}
    for status, response in operation["responses"].items():
        if int(status) < 300 and (schema := response["content"].get(JSON, {}).get("schema")):
            for form in schema.get("anyOf", [schema]):
                described = schemas.get(form.get("$ref", "").rpartition("/")[2], form)
                described.setdefault("properties", {})["warnings"] = warnings


def _illustrate(operation: dict[str, Any]) -> None:
    name = operation["operationId"]
    for parameter in operation["parameters"]:
        if parameter["name"] in ("guild", "user") or _is_needed(parameter):
            parameter["example"] = WORDS["scope"].get(parameter["name"], WORDS["memory"]["id"])
    if name in WORDS["requests"]:
        operation["requestBody"]["content"][JSON]["example"] = _filled(WORDS["requests"][name])
    for status, response in operation["responses"].items():
        if problem := WORDS["problems"].get(str(status)):
            response["content"][JSON]["example"] = {"detail": problem}
        elif name in WORDS["replies"]:
            response["content"][JSON]["example"] = _filled(WORDS["replies"][name])


def _is_needed(parameter: dict[str, Any]) -> bool:
    return parameter["required"] or parameter.get("description") == LEFT_TO_KEY


def _filled(example: Any) -> Any:
    """`with` names the tables whose fields come first, and "null" is what TOML cannot write."""
    if isinstance(example, dict):
        fields = ChainMap(example, *(WORDS[name] for name in example.get("with", "").split()))
        return {name: _filled(value) for name, value in fields.items() if name != "with"}
    if isinstance(example, list):
        return [*map(_filled, example)]
    return None if example == "null" else example
