"""A member's people, pets, places and things, as their active memories name them."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from memories.language.terms import fold
from memories.models import Memory


@dataclass(frozen=True)
class Edge:
    """`name` is the `relation` of `of`, or of the member where `of` is empty."""

    name: str
    type: str
    relation: str
    of: str
    memory_id: UUID

    @property
    def is_named(self) -> bool:
        return fold(self.name) != fold(self.relation)


def edges(memories: Iterable[Memory]) -> list[Edge]:
    """Pass only the memories that the reader may see: the graph holds nothing of its own."""
    unique: dict[tuple[str, str], Edge] = {}
    for memory in memories:
        for entity in memory.text.details.get("entities", ()):
            edge = Edge(**entity, memory_id=memory.pk)
            key = (fold(edge.name), fold(edge.of))
            if key not in unique or not unique[key].relation:
                unique[key] = edge
    return list(unique.values())


def only_named(some_edges: Iterable[Edge], relation: str) -> Edge | None:
    """Who "my sister" is, if the member has named exactly one."""
    named = [
        edge
        for edge in some_edges
        if edge.is_named and not edge.of and fold(edge.relation) == fold(relation)
    ]
    return named[0] if len(named) == 1 else None
