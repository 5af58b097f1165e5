"""Adding memories a sitting at a time, member after member, so that their rows are scattered.

The rows are those that the service writes, with real hashes, terms and vectors, and `verify` passes
on them. For speed they are written in bulk, and what the rules would decide is drawn by lot.
"""

import sys
from datetime import timedelta
from functools import cache
from random import Random
from types import SimpleNamespace
from typing import Any, cast

from django.db import transaction
from django.utils import timezone

from benchmarks.scale import chatter
from benchmarks.scale.bulk import Bulk, Row
from memories import models
from memories.analysis import analyse
from memories.batching import batched
from memories.inputs import ScopeRef
from memories.ledger import chain, projections
from memories.ledger.replay import encode
from memories.models.memory import new_id
from memories.models.text import new_salt
from memories.privacy.protection import Protection
from memories.scope import Scope, rename, resolve, room_for
from memories.vocabulary import Action, Kind, Origin, Queue, Role, Status

DERIVED = [Kind.FACT] * 3 + [Kind.PROMISE, Kind.SHARED_EXPERIENCE]
SENTENCES, LIKED = 4000, 1000  # each is encoded once, and then said many times
HISTORY = timedelta(days=60)
FIRST_ID = 10**9  # far above those that the service gives out meanwhile


def main() -> None:
    first, end, members, share, shares = map(int, sys.argv[1:])
    fill([n for n in range(first, end) if n % members % shares == share], members)


def fill(sittings: list[int], members: int) -> None:
    """Sitting n is that of member n % members. Nothing else may write to them meanwhile."""
    scopes = {member: _scope(member) for member in sorted({n % members for n in sittings})}
    for batch in batched(sittings, 40):
        bulk = Bulk()
        with transaction.atomic():
            for number in batch:
                Sitting(bulk, scopes[number % members], number).hold()
            bulk.write()


def _scope(number: int) -> Scope:
    scope = resolve(ScopeRef(**chatter.scope(number)))
    rename(scope.member, scope.user_name)
    _lounge(scope.guild)
    models.Relationship.objects.get_or_create(member=scope.member, persona=scope.persona)
    return scope


@cache
def _lounge(guild: models.Guild) -> models.Room:
    return room_for(guild, ScopeRef(**chatter.scope(0, public=True)).room)


@cache
def _sentence(number: int) -> str:
    return chatter.sentence(Random(number))


@cache
def search_entry(body: str, slot: str) -> Row:
    text = models.Text(body=body, details={"slot": slot} if slot else {})
    entry = projections.entry_of(
        models.Memory(text=text, stated_at=timezone.now()), *analyse([body])
    )
    return {field.attname: getattr(entry, field.attname) for field in entry._meta.concrete_fields}


class Sitting:
    def __init__(self, bulk: Bulk, scope: Scope, number: int) -> None:
        self.add, self.random = bulk.add, Random(number)
        self.member, self.room = scope.member, scope.room
        if self.random.random() < 0.3:
            self.room = _lounge(scope.guild)
        self.place = {"persona_id": scope.persona.pk, "room_id": self.room.pk}
        self.owner = {"guild_id": scope.guild.pk, "member_id": scope.member.pk}
        self.protection = Protection.of_room(self.room.kind).fields()
        self.at = timezone.now() - HISTORY * self.random.random() - timedelta(hours=1)
        self.next_id = FIRST_ID + number * chatter.SITTING

    def hold(self) -> None:
        member = self.member
        member.revision += 1
        roles = [Role.PERSONA if n % 2 else Role.USER for n in range(chatter.MESSAGES)]
        episodes = [self._episode(role) for role in roles]
        sources = self.random.sample(episodes[::2], len(DERIVED))
        derived = [self._derived(kind, one) for kind, one in zip(DERIVED, sources, strict=True)]
        self._records(episodes, derived)
        member.last_message_at = max(self.at, member.last_message_at or self.at)
        member.save(update_fields=["seq", "head", "revision", "last_message_at"])

    def _episode(self, role: Role, said: str = "") -> Row:
        text = self._text(said or _sentence(self.random.randrange(SENTENCES)))
        self.at += timedelta(minutes=1)
        self.add(
            models.Message,
            **self.place,
            id=text["id"],
            member_id=self.member.pk,
            external_id=str(text["id"]),
            role=role,
            text_id=text["id"],
            room_kind=self.room.kind,
            sent_at=self.at,
            received_at=self.at,
            stage=models.Message.Stage.DONE,
        )
        return self._memory(text, Kind.EPISODE, Status.ACTIVE, message_id=text["id"], speaker=role)

    def _derived(self, kind: Kind, source: Row) -> Row:
        liked = chatter.name(Random(self.random.randrange(LIKED)))
        if kind == Kind.FACT:
            text = self._text(f"Likes {liked}", slot="user.likes", value=liked)
        else:
            text = self._text(_sentence(self.random.randrange(SENTENCES)))
        status = Status.PENDING if self.random.random() < 0.02 else Status.ACTIVE
        quote = {"message_id": source["message_id"], "start": 0, "end": 20}
        memory = self._memory(text, kind, status, cite=[[*quote.values()]], origin=Origin.RULES)
        self.add(models.Evidence, memory_id=memory["id"], **quote)
        slot, value = (text["details"].get(name, "") for name in ("slot", "value"))
        memory["claim_key"] = projections.claim_key(self.member.pk, kind, text["body"], slot, value)
        memory["slot_key"] = projections.slot_key(self.member.pk, slot) if slot else None
        return memory

    def _text(self, body: str, **details: str) -> Row:
        self.next_id += 1
        row = {"id": self.next_id, "body": body, "details": details, "salt": new_salt()}
        return self.add(models.Text, member_id=self.member.pk, **row)

    def _memory(self, text: Row, kind: Kind, status: Status, cite: Any = (), **fields: Any) -> Row:
        member, memory_id = self.member, new_id()
        fields |= {"kind": kind, "status": status, "stated_at": self.at, "text_id": text["id"]}
        fields |= self.place | self.protection
        member.seq += 1
        event = self.add(
            models.Event,
            member_id=member.pk,
            seq=member.seq,
            memory_id=memory_id,
            action=Action.CREATED,
            status=status,
            actor="rules",
            at=self.at,
            data={
                "set": {name: encode(value) for name, value in fields.items()},
                "digest": models.Text(**text).digest,
                **({"cite": cite} if cite else {}),
            },
            reason_id=None,
            batch=None,
        )
        linked = cast(models.Event, SimpleNamespace(**event))
        member.head = event["hash"] = chain.link(linked, member.head)
        entry = search_entry(text["body"], text["details"].get("slot", ""))
        self.add(models.SearchEntry, **entry | {"memory_id": memory_id})
        bookkeeping = {"first_seq": member.seq, "seq": member.seq, "revision": member.revision}
        return self.add(
            models.Memory, id=memory_id, created_at=self.at, **self.owner, **bookkeeping, **fields
        )

    def _records(self, episodes: list[Row], derived: list[Row]) -> None:
        """What the console's other pages list, so that those grow too."""
        guild_id, at = self.member.guild_id, self.at
        for held in (memory for memory in derived if memory["status"] == Status.PENDING):
            why = {"queue": Queue.HELD, "cause": models.Review.Cause.THIRD_PARTY}
            self.add(models.Review, id=new_id(), guild_id=guild_id, memory_id=held["id"], **why)
        if self.random.random() < 0.05:
            what = {"message_id": episodes[1]["message_id"], "memory_id": derived[0]["id"]}
            found = {"kind": models.Incident.Kind.REPLY_FLAGGED, "reason": "overused"}
            self.add(models.Incident, at=at, **self.owner, **self.place, **found, **what)
        run = {"purpose": models.Run.Purpose.EXTRACTION, "state": models.Run.State.SUCCEEDED}
        times = {"started_at": at, "finished_at": at}
        self.add(models.Run, id=new_id(), member_id=self.member.pk, model="small", **run, **times)
        for _ in range(5):
            given = [[str(one["id"]), 1.0] for one in self.random.sample(episodes, 5)]
            where = {**self.owner, **self.place, "room_kind": self.room.kind}
            self.add(models.RecallLog, id=new_id(), at=at, given=given, **where)
