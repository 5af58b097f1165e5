"""Writing an archive. What restricts a member comes after their memories, lest it refuse them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance import audit
from governance.transfer.exporting.selection import Selection
from governance.transfer.formats.archive.ordering import Item, Order, memory_of
from governance.transfer.formats.archive.records import VERSION
from governance.transfer.paging import ROWS_AT_ONCE, walk
from memories.batching import batched
from memories.ledger.replay import encode
from memories.models import Event, Incident, Member, Memory, Message, Persona, Review, Room, Text
from memories.privacy import tombstones

Line = dict[str, Any]


def write(selection: Selection) -> Iterator[str]:
    count = 0
    for line in Writer(selection).lines():
        count += 1
        yield json.dumps(line, ensure_ascii=False, default=encode) + "\n"
    yield json.dumps({"type": "end", "lines": count}) + "\n"


def _columns(row: Any, names: str) -> Line:
    return {name: getattr(row, name) for name in names.split()}


def _without_empty(**values: Any) -> Line:
    return {name: value for name, value in values.items() if value}


def _sorted(stored: Any) -> Any:
    """PostgreSQL reorders an object's keys, and either database should give the same lines."""
    return json.loads(json.dumps(stored, sort_keys=True))


def _words(text: Text) -> str | None:
    return None if text.erased else text.body


class Writer:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.guild = selection, selection.guild
        self.keys: dict[Any, dict[int, str]] = {Persona: {}, Room: {}}  # of those named so far
        self.actor_name = cache(audit.portable_name)

    def lines(self) -> Iterator[Line]:
        guild, only = self.guild, self.selection.member
        yield {
            "type": "confidante",
            "version": VERSION,
            "exported_at": timezone.now(),
            "guild": guild.key,
            "user": only and only.key,
            "private_text": self.selection.has_private_text,
        }
        if not only:
            yield {"type": "guild", "name": guild.name, "settings": _sorted(guild.settings)}
        for member in self.selection.members():
            for line in self._of_member(member):
                yield {"type": line["type"], "user": member.key or None} | line
        for persona in self._named(Persona):
            yield {
                "type": "persona",
                **_columns(persona, "key name named_by_operator emoji colour"),
            }
        for room in self._named(Room):
            yield {
                "type": "room",
                **_columns(room, "key name reported_kind reported_mode"),
                "operator_kind": room.operator_kind or None,
                "operator_mode": room.operator_mode or None,
            }
        if guild.erased_at and not only:
            yield {"type": "guild_erasure", "at": guild.erased_at}

    def _named(self, model: Any) -> Iterator[Any]:
        """A member's export tells nothing of rooms that they were never in."""
        if self.selection.member:
            keys = self.keys[model]
            return (model.objects.get(pk=pk) for pk in sorted(keys, key=keys.__getitem__))
        return walk(model.objects.filter(guild=self.guild).order_by("key"))

    def _key(self, model: Any, pk: int | None) -> str | None:
        known = self.keys[model]
        if pk and pk not in known:
            known[pk] = model.objects.get(pk=pk).key
        return known.get(pk or 0)

    def _of_member(self, member: Member) -> Iterator[Line]:
        items = (
            (item, position > 0)
            for group in Order(member).groups()
            for position, item in enumerate(filter(self.selection.shows, group))
        )
        for batch in batched(items, ROWS_AT_ONCE):
            histories = self._histories([one for item, _ in batch if (one := memory_of(item))])
            for item, joined in batch:
                yield self._item(item, histories) | _without_empty(joined=joined)
        for incident in walk(
            Incident.objects.filter(message__member=member).order_by("pk"), "message"
        ):
            about = {"message": incident.message.external_id, "memory": incident.memory_id}
            yield {"type": "incident", **about, **_columns(incident, "reason at")}
        for bond in member.relationships.order_by("persona__key"):
            counts = _columns(bond, "messages days last_day fixed_closeness fixed_trust")
            yield {"type": "relationship", "persona": self._key(Persona, bond.persona_id), **counts}
        if not member.is_guild_owner:
            state = _columns(member, "paused created_at last_message_at")
            state |= _without_empty(time_zone=member.time_zone)
            yield {"type": "member", "name": member.display_name, **state}
        yield from self._tombstones(member)

    def _tombstones(self, member: Member) -> Iterator[Line]:
        for stone in member.tombstones.order_by("pk"):
            # With its key, a tombstone tells whether a guess at the erased words is right.
            if stone.tell is None or self.selection.has_private_text:
                yield {
                    "type": "tombstone",
                    "persona": self._key(Persona, stone.persona_id),
                    "key": stone.tell and (stone.key or tombstones.key_of(member)),
                    **_columns(stone, "tell until created_at"),
                }

    def _item(self, item: Item, histories: dict[UUID, Line]) -> Line:
        if isinstance(item, Memory):
            said = {"text": _words(item.text), "details": _sorted(item.text.details)}
            return {"type": "memory", **said, **histories[item.pk]}
        episode = memory_of(item)
        return {
            "type": "message",
            "id": item.external_id,
            "text": _words(item.text),
            **_without_empty(details=item.text.details),
            "persona": self._key(Persona, item.persona_id),
            "room": self._key(Room, item.room_id),
            **_columns(item, "role room_kind fiction sent_at utc_offset received_at stage"),
            **_without_empty(**_columns(item, "recall_id attempts triaged")),
            "episode": episode and histories[episode.pk],
        }

    def _histories(self, memories: list[Memory]) -> dict[UUID, Line]:
        as_read = {memory.pk: memory.seq for memory in memories}
        every = Event.objects.filter(memory__in=as_read).select_related("reason").order_by("seq")
        events = [event for event in every if event.seq <= as_read[event.memory_id]]
        sources = self._sources(events)
        steps, reviews = defaultdict(list), defaultdict(list)
        for event in events:
            steps[event.memory_id].append(self._step(event, sources))
        for review in Review.objects.filter(memory__in=as_read).order_by("created_at"):
            reviews[review.memory_id].append(self._review(review))
        return {
            memory.pk: _columns(memory, "id kind status")
            | _without_empty(history=steps[memory.pk], reviews=reviews[memory.pk])
            for memory in memories
        }

    def _sources(self, events: list[Event]) -> dict[int, Line]:
        cited = {cite[0] for event in events for cite in event.data.get("cite", ())}
        messages = Message.objects.select_related("text", "episode", "member").in_bulk(cited)
        return {
            pk: {"user": message.member.key, "message": message.external_id}
            for pk, message in messages.items()
            if self.selection.shows(message)
        }

    def _step(self, event: Event, sources: dict[int, Line]) -> Line:
        changes = {
            name.removesuffix("_id"): value
            for name, value in sorted(event.data.get("set", {}).items())
            if name not in ("text_id", "message_id")
        }
        for name, model in [("persona", Persona), ("room", Room)]:
            if name in changes:
                changes[name] = self._key(model, changes[name])
        cited = [cite for cite in event.data.get("cite", ()) if cite[0] in sources]
        return _without_empty(
            **_columns(event, "at action"),
            actor=self.actor_name(event.actor),
            reason=event.reason and event.reason.body,
            set=changes,
            cite=[sources[pk] | {"start": start, "end": end} for pk, start, end in cited],
            uncite=[sources[pk] for pk in event.data.get("uncite", ()) if pk in sources],
        )

    def _review(self, review: Review) -> Line:
        return _without_empty(
            **_columns(review, "queue cause state created_at decided_at"),
            note=self.selection.has_private_text and review.note and review.note.body,
            decided_by=review.decided_by and self.actor_name(review.decided_by),
        )
