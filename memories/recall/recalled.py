"""The chosen memories, read from the database and judged once more."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from uuid import UUID

from memories import annotations, sql
from memories.batching import batched
from memories.language.masking import readable
from memories.models.memory import Traits
from memories.privacy.exposure import Audience, withheld_because
from memories.vocabulary import LAYER_OF, Closeness, Kind, Privacy

SELECT = f"""
    SELECT CAST(m.id AS text), m.member_id, t.body, t.details, p.key, p.name, m.speaker,
           m.importance, m.confidence, m.inferred, m.created_at, m.stated_at, m.occurred_on,
           m.due_at, m.closed_at, g.external_id, g.utc_offset,
           {", ".join(f"m.{name}" for name in Traits._fields)}
    FROM memories_memory m
    JOIN memories_text t ON t.id = m.text_id
    LEFT JOIN memories_persona p ON p.id = m.persona_id
    LEFT JOIN memories_message g ON g.id = m.message_id
    WHERE m.id IN ({{}})
"""
SELECT_EVIDENCE = """
    SELECT CAST(e.memory_id AS text), g.external_id, g.utc_offset, t.details
    FROM memories_evidence e JOIN memories_message g ON g.id = e.message_id
    JOIN memories_text t ON t.id = g.text_id
    WHERE e.memory_id IN ({}) ORDER BY e.id
"""
TRAITS = 17


@dataclass(slots=True)
class RecalledMemory:
    id: UUID
    text: str
    details: dict[str, Any]
    persona: str | None
    persona_name: str | None
    speaker: str
    importance: float
    confidence: float
    inferred: bool
    created_at: datetime
    stated_at: datetime
    occurred_on: date | None
    due_at: datetime | None
    closed_at: datetime | None
    traits: Traits
    message_ids: list[str] = field(default_factory=list)
    utc_offset: int = 0
    score: float = 0.0
    why: str = ""
    axes: dict[str, Any] | None = None

    def as_item(self) -> dict[str, Any]:
        """A memory as the API gives it, with its score."""
        item = {
            "id": str(self.id),
            "layer": LAYER_OF[self.traits.kind].value,
            "kind": self.traits.kind,
            "text": self.text,
            "status": self.traits.status,
            "privacy": self.traits.privacy,
            "persona": self.persona,
            "slot": self.details.get("slot"),
            "importance": self.importance,
            "confidence": self.confidence,
            "message_ids": self.message_ids,
            "created_at": self.created_at.isoformat(),
            "speaker": self.speaker,
            "score": self.score,
            "why": self.why,
            **self.details.get(annotations.KEY, {"metadata": {}, "tags": []}),
        }
        return item | {"explain": self.axes} if self.axes else item

    def explain_exposure(self, audience: Audience) -> None:
        """These three axes are gates: a memory that is given has passed each."""
        traits = self.traits
        self.axes = (self.axes or {}) | {
            "exposure": {"privacy": Privacy(traits.privacy).value, "room": audience.room_kind},
            "closeness": {
                "needs": Closeness(traits.min_closeness).name.lower(),
                "has": Closeness(audience.closeness).name.lower(),
            },
            "trust": {"needs": traits.min_trust, "has": audience.trust},
        }


def read(ids: Sequence[Any], audience: Audience, guild_owner_id: int) -> dict[Any, RecalledMemory]:
    """Those that the audience may hear now, by id as the database spells it."""
    cards = {}
    for batch in batched(ids):
        for row in sql.fetch(SELECT.format(_placeholders(batch)), batch):
            traits = Traits(*row[TRAITS:])
            if not withheld_because(traits, audience, guild_owner=row[1] == guild_owner_id):
                cards[row[0]] = _card(row, traits)
    derived = [key for key, card in cards.items() if card.traits.kind not in UNCITED]
    cited = defaultdict(list)
    for batch in batched(derived):
        for key, *message in sql.fetch(SELECT_EVIDENCE.format(_placeholders(batch)), batch):
            cited[key].append(message)
    for key, messages in cited.items():
        cards[key].message_ids = [external_id for external_id, *_ in messages]
        cards[key].utc_offset = messages[0][1]
        if inherited := json.loads(messages[0][2]).get(annotations.KEY):
            cards[key].details.setdefault(annotations.KEY, inherited)
    return cards


# A lesson for everyone may cite one member's messages, which are no business of the others.
UNCITED = frozenset({Kind.EPISODE, Kind.FRAGMENT, Kind.LESSON, Kind.CORE})


def _placeholders(batch: list[Any]) -> str:
    return ", ".join(["%s"] * len(batch))


def _card(row: tuple[Any, ...], traits: Traits) -> RecalledMemory:
    created_at, stated_at, occurred_on, due_at, closed_at, external_id, offset = row[10:TRAITS]
    return RecalledMemory(
        id=UUID(row[0]),
        text=readable(row[2]),
        details=json.loads(row[3]),
        persona=row[4],
        persona_name=row[5],
        speaker=row[6],
        importance=row[7],
        confidence=row[8],
        inferred=bool(row[9]),
        created_at=sql.in_utc(created_at),
        stated_at=sql.in_utc(stated_at),
        occurred_on=occurred_on,
        due_at=due_at and sql.in_utc(due_at),
        closed_at=closed_at and sql.in_utc(closed_at),
        traits=traits,
        message_ids=[] if external_id is None else [external_id],
        utc_offset=offset or 0,
    )
