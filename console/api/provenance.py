"""One memory at its three depths."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from console.api.responses import PRIVATE_TEXT, MemoryOut
from governance.access.actors import Actor
from governance.queries import provenance
from memories.models import Memory


class EventOut(BaseModel):
    memory_id: str
    action: str
    status: str
    at: datetime
    actor: str
    reason: str
    batch: str | None


class LineOut(BaseModel):
    message_id: str
    role: str
    text: str
    sent_at: datetime


class EvidenceOut(LineOut):
    quote: str
    conversation: list[LineOut]


class RunOut(BaseModel):
    id: str
    model: str
    started_at: datetime
    prompt_tokens: int
    completion_tokens: int


class Inspected(MemoryOut):
    versions: list[MemoryOut] = []
    timeline: list[EventOut] = []
    recall_ids: list[str] = []
    evidence: list[EvidenceOut] = []
    run: RunOut | None = None


def inspect(actor: Actor, memory: Memory, view: str) -> Inspected:
    depth: dict[str, Any] = {}
    if view != "compact":
        depth |= _timeline(actor, memory)
    if view == "evidence":
        depth |= _evidence(actor, memory)
    return Inspected.of(memory, actor, memory.guild, **depth)


def _timeline(actor: Actor, memory: Memory) -> dict[str, Any]:
    timeline = provenance.timeline(actor, memory)
    return {
        "versions": [MemoryOut.of(one, actor, memory.guild) for one in timeline.versions],
        "recall_ids": [str(receipt.pk) for receipt in timeline.recalls],
        "timeline": [
            EventOut(
                memory_id=str(step.event.memory_id),
                action=step.event.action,
                status=step.event.status,
                at=step.event.at,
                actor=step.actor_name,
                reason=step.reason,
                batch=step.event.batch and str(step.event.batch),
            )
            for step in timeline.steps
        ],
    }


def _evidence(actor: Actor, memory: Memory) -> dict[str, Any]:
    found = provenance.full_evidence(actor, memory)
    run = found.run and RunOut(
        id=str(found.run.pk),
        **{name: getattr(found.run, name) for name in [*RunOut.model_fields][1:]},
    )
    evidence = [
        EvidenceOut(
            **_said(line).model_dump(),
            quote=line.quoted[1] if line.quoted else "",
            conversation=[_said(other) for other in passage],
        )
        for passage in found.passages
        for line in passage
        if line.is_cited
    ]
    return {"evidence": evidence, "run": run}


def _said(line: provenance.Line) -> LineOut:
    message = line.message
    text = PRIVATE_TEXT if line.text is None else line.text
    return LineOut(
        message_id=message.external_id, role=message.role, text=text, sent_at=message.sent_at
    )
