"""Writing an archive's messages and memories, with their histories, into one member's ledger."""

from functools import cache
from typing import Any
from uuid import UUID

from governance import audit
from governance.transfer.formats.archive.records import History, MemoryRecord, MessageRecord, Step
from governance.transfer.importing.archive.screening import LineScreen
from memories import sql
from memories.ledger.writer import LedgerWriter, Past, PastEvent, Quote
from memories.models import Memory, Message, Review, Text
from memories.models.text import new_salt
from memories.vocabulary import Status
from memories.writeback import slots

COPIED = {
    *("role", "room_kind", "fiction", "sent_at", "utc_offset", "received_at"),
    *("recall_id", "stage", "attempts", "triaged", "addressed", "reply_to"),
}
POINTERS = ("superseded_by", "veiled_by", "restricted_by", "doubted_by")


class Store:
    def __init__(self, ledger: LedgerWriter, screen: LineScreen) -> None:
        self.ledger, self.screen, self.into = ledger, screen, screen.into
        self.persona, self.room = cache(self.into.make_persona), cache(self.into.bare_room)
        self.arriving: set[UUID] = set()

    def add(self, messages: list[MessageRecord], memories: list[MemoryRecord]) -> None:
        texts = self._texts([(one.text, dict(one.details)) for one in messages])
        stored = sql.insert_numbered(list(map(self._message, messages, texts)))
        histories: list[tuple[History, Text, dict[str, Any]]] = [
            (line.episode, text, {"message_id": message.pk})
            for line, text, message in zip(messages, texts, stored, strict=True)
            if line.episode
        ]
        texts = self._texts([(one.text, one.details) for one in memories])
        histories += [(line, text, {}) for line, text in zip(memories, texts, strict=True)]
        self.arriving = {line.id for line, _, _ in histories}
        adopted = self.ledger.adopt([self._past(*one) for one in histories])
        for (line, _, _), memory in zip(histories, adopted, strict=True):
            self._reviews(line, memory)
        for memory in adopted:
            self._settle(memory)

    def _texts(self, said: list[tuple[str | None, dict[str, Any]]]) -> list[Text]:
        member_id = self.ledger.member.pk
        return sql.insert_numbered(
            [
                Text(member_id=member_id, body=body, details=details, salt=new_salt())
                if body is not None
                else Text(member_id=member_id, body="", salt="")
                for body, details in said
            ]
        )

    def _message(self, line: MessageRecord, text: Text) -> Message:
        return Message(
            member_id=self.ledger.member.pk,
            persona_id=self.persona(line.persona).pk,
            room_id=self.room(line.room).pk,
            external_id=line.id,
            text_id=text.pk,
            batch=self.ledger.batch,
            **line.model_dump(include=COPIED),
        )

    def _past(self, line: History, text: Text, first_fields: dict[str, Any]) -> Past:
        events = [self._event(line, step) for step in line.history]
        events[0].fields.update(first_fields)
        return Past(self.screen.locate(line.id)[0], text, events)

    def _event(self, line: History, step: Step) -> PastEvent:
        fields: dict[str, Any] = dict(step.set)
        for name, make in [("persona", self.persona), ("room", self.room)]:
            if name in fields:
                key = fields.pop(name)
                fields[f"{name}_id"] = key and make(key).pk
        for name in POINTERS:
            if name in fields:
                target = fields.pop(name)
                fields[f"{name}_id"] = target and self._target(target, line.now[name] == target)
        return PastEvent(
            action=step.action,
            actor=audit.imported_actor(step.actor),
            at=step.at,
            fields=fields,
            reason=self._unless_erased(line, step.reason),
            cite=[
                Quote(source.pk, one.start, one.end)
                for one in step.cite
                if (source := self.screen.source(one))
            ],
            uncite=[source.pk for one in step.uncite if (source := self.screen.source(one))],
        )

    def _target(self, memory_id: UUID, must_exist: bool) -> UUID | None:
        here, exists = self.screen.locate(memory_id)
        return here if exists or memory_id in self.arriving or not must_exist else None

    def _unless_erased(self, line: History, remark: str) -> str:
        if not remark or line.status == Status.ERASED:
            return ""
        at, persona = line.now["stated_at"], line.now.get("persona")
        return "" if self.screen.refuses(remark, at, persona) else remark

    def _reviews(self, line: History, memory: Memory) -> None:
        for review in line.reviews:
            note = self._unless_erased(line, review.note)
            Review.objects.create(
                guild_id=memory.guild_id,
                memory=memory,
                note=self.ledger.write_text(note) if note else None,
                decided_by=review.decided_by and audit.imported_actor(review.decided_by),
                **review.model_dump(exclude={"note", "decided_by"}),
            )

    def _settle(self, memory: Memory) -> None:
        """Against what was here before: the archive's own facts are settled already."""
        rivals = slots.rivals_of(self.ledger, memory) if memory.status == Status.ACTIVE else []
        if not all(map(self.into.brought, rivals)):
            slots.settle(self.ledger, memory)
