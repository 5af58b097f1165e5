"""Choosing memories by their metadata, tags and expiry.

Metadata is compared in Python: the two databases disagree about JSON, and text has no index.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from pydantic import Field, field_validator

from governance.access.actors import Actor
from memories import annotations
from memories.inputs import Annotations, Metadata, Moment, Tags
from memories.models import Guild, Memory
from memories.scope import Scope

Test = Callable[[Memory, Annotations], bool]


def _equal(value: Any, wanted: Any) -> bool:
    return value == wanted and isinstance(value, bool) == isinstance(wanted, bool)


OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": _equal,
    "ne": lambda value, wanted: not _equal(value, wanted),
    "in": lambda value, wanted: any(_equal(value, one) for one in wanted),
    "nin": lambda value, wanted: not any(_equal(value, one) for one in wanted),
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "contains": operator.contains,
    "icontains": lambda value, wanted: wanted.casefold() in value.casefold(),
}


def conditions(wanted: Any) -> dict[str, Any]:
    """Operators with their operands. A plain value stands for `eq`."""
    if not isinstance(wanted, dict):
        return {"eq": wanted}
    for name, operand in wanted.items():
        if name not in OPERATORS:
            raise ValueError(f"an object must hold only the operators {', '.join(OPERATORS)}")
        if name in ("in", "nin") and not isinstance(operand, list):
            raise ValueError(f"`{name}` takes a list")
    return wanted


def satisfies(value: Any, wanted: Any) -> bool:
    try:
        return all(OPERATORS[name](value, operand) for name, operand in conditions(wanted).items())
    except (TypeError, AttributeError):  # missing, or of a type that cannot be compared so
        return False


class Filter(Annotations):
    tags: Tags = Field(default_factory=list, description="It has every one of these.")
    metadata: Metadata = Field(
        default_factory=dict, description='A value for each key, or operators: {"gte": 3}.'
    )
    expires_before: Moment | None = None
    expires_after: Moment | None = Field(None, description="What never expires is included.")

    @field_validator("metadata")
    @classmethod
    def operators_are_known(cls, metadata: dict[str, Any]) -> dict[str, Any]:
        return {name: conditions(wanted) for name, wanted in metadata.items()}

    @property
    def narrows(self) -> bool:
        return bool(self.tags or self.metadata or self.expires_before or self.expires_after)

    def accepts(self, found: Annotations) -> bool:
        return set(self.tags) <= set(found.tags) and all(
            satisfies(found.metadata.get(name), wanted) for name, wanted in self.metadata.items()
        )


def matching(
    actor: Actor, guild: Guild, memories: QuerySet[Memory], wanted: Filter, test: Test | None = None
) -> Iterator[Memory]:
    """In the order of `memories`."""
    if wanted.tags or wanted.metadata or test:  # a match would tell what it says
        memories = memories.filter(privacy__in=actor.readable_privacies(guild))
    if wanted.expires_before:
        memories = memories.filter(expires_at__lt=wanted.expires_before)
    if wanted.expires_after:
        memories = memories.exclude(expires_at__lte=wanted.expires_after)
    if not wanted.accepts(Annotations()):
        memories = annotations.possibly_annotated(memories)
    for memory, found in annotations.of_each(memories):
        if wanted.accepts(found) and (test is None or test(memory, found)):
            yield memory


def recallable(
    actor: Actor, scope: Scope, wanted: Filter, test: Test | None = None
) -> set[UUID] | None:
    """For recall's `only`: the member's own that match, or None if nothing is filtered."""
    if not (wanted.narrows or test):
        return None
    own = scope.member.memories.active()
    return {memory.pk for memory in matching(actor, scope.guild, own, wanted, test)}
