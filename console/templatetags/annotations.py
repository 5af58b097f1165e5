"""A memory's metadata and tags. Show them only to those who may read its text."""

import json
from typing import Any

from django import template

from memories import annotations
from memories.models import Memory

register = template.Library()


@register.filter
def is_annotated(memory: Memory) -> bool:
    return bool(annotations.to_details(annotations.of(memory)))


@register.inclusion_tag("components/annotations.html")
def annotation_rows(memory: Memory) -> dict[str, Any]:
    found = annotations.of(memory)
    metadata = found.metadata and json.dumps(found.metadata, ensure_ascii=False)
    return {"tags": found.tags, "metadata": metadata}
