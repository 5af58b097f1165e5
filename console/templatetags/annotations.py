"""A memory's metadata and tags. Show them only to those who may read its text."""

import json
from typing import Any

from django import template

from governance.queries import browsing
from memories import annotations
from memories.inputs import Annotations
from memories.models import Memory

register = template.Library()


@register.filter
def is_annotated(memory: Memory) -> bool:
    return bool(annotations.to_details(_of(memory)))


@register.inclusion_tag("components/annotations.html")
def annotation_rows(memory: Memory) -> dict[str, Any]:
    found = _of(memory)
    metadata = found.metadata and json.dumps(found.metadata, ensure_ascii=False)
    return {"tags": found.tags, "metadata": metadata}


def _of(memory: Memory) -> Annotations:
    browsing.with_evidence(memory)
    return annotations.of(memory)
