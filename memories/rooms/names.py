"""What members are called outside their DMs.

A name may be used in the room where it was given, while that room keeps its kind, and anywhere if
it was given in public.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from memories import sql
from memories.batching import batched
from memories.language.inert import inert
from memories.language.terms import STOPWORDS, fold, term_ids, words
from memories.models import Member, Room, RoomName, Text
from memories.sql import statements
from memories.vocabulary import RoomKind

MOST_FORMER_NAMES = 10
BYTES_OF_A_SPEAKER = 1200


class Speaker(NamedTuple):
    user: str  # empty for the guild itself
    name: str

    def as_item(self, role: str) -> dict[str, str | None]:
        return {"user": self.user or None, "name": self.name or None, "role": role}


def keep(member: Member, room: Room, name: str) -> None:
    """Call this under the member's lock. Only community memory has a use for former names."""
    if not name or room.kind == RoomKind.DM or member.is_guild_owner:
        return
    known = sql.fetch(statements.NAMES_IN_A_ROOM, [member.pk, room.pk])
    if known and known[0][2:] == (room.kind, name):
        return
    most = 0 if member.guild.policy.community_memory == "off" else MOST_FORMER_NAMES
    former = [row for row in known if row[3] and row[2:] != (room.kind, name)][:most]
    if dropped := [row for row in known if row not in former]:
        RoomName.objects.filter(pk__in=[row[0] for row in dropped]).delete()
        Text.objects.filter(pk__in=[row[1] for row in dropped]).blank()
    text = Text.objects.create(member=member, body=name)
    RoomName.objects.create(member=member, room=room, room_kind=room.kind, text=text)


def speakers(
    member_ids: Collection[int], room_id: int | None, room_kind: str
) -> dict[int, Speaker]:
    """By member id, each with the name that this room may hear; empty if there is none."""
    return {
        member_id: Speaker(key, name or "")
        for some in batched(member_ids)
        for member_id, key, name in sql.fetch(
            statements.CURRENT_NAMES.format(_placeholders(some)),
            [room_id, room_kind, room_id, *some],
        )
    }


def labels(by_id: Mapping[int, Speaker], asker: str) -> dict[int, str]:
    """How a prompt names the other members: each differently, and none as the asker is named."""
    taken, labelled = {fold(inert(asker))}, {}
    for member_id, speaker in sorted(by_id.items()):
        if speaker.user:
            name = label = inert(speaker.name) or inert(speaker.user)
            numbers = count(2)
            while fold(label) in taken:
                label = f"{name} ({next(numbers)})"
            taken.add(fold(label))
            labelled[member_id] = f"@{label}"
    return labelled


class Name(NamedTuple):
    digests: frozenset[int]  # of its words
    room_kind: str
    is_id: bool = False  # as in a mention


class NameIndex:
    """Digests of every name that the speakers have had in one room, or in any public room."""

    def __init__(self, room_id: int | None) -> None:
        self._room_id = room_id
        self._names: dict[int, set[Name]] = {}
        self._bearers: dict[int, set[int]] = defaultdict(set)

    @property
    def size(self) -> int:
        return BYTES_OF_A_SPEAKER * len(self._names)

    def reload(self, member_ids: Collection[int]) -> None:
        for member_id in member_ids:
            for digest in {d for name in self._names.pop(member_id, ()) for d in name.digests}:
                self._bearers[digest].discard(member_id)
                if not self._bearers[digest]:
                    del self._bearers[digest]
        for some in batched(member_ids):
            for member_id, key, room_id, kind, name in sql.fetch(
                statements.ALL_NAMES.format(_placeholders(some)), some
            ):
                self._add(member_id, Name(_digests(key), RoomKind.PUBLIC, is_id=True))
                if name and (kind == RoomKind.PUBLIC or room_id == self._room_id):
                    self._add(member_id, Name(_digests(name), kind))

    def named_in(
        self, said: list[str], telling: Collection[str], room_kind: str
    ) -> Iterator[tuple[int, str]]:
        """Each member whom these words name, by a whole name or by a `telling` word of one."""
        word_of = dict(zip(term_ids(said), said, strict=True))
        content = [digest for digest, word in word_of.items() if word not in STOPWORDS]
        for member_id in sorted({one for d in content for one in self._bearers.get(d, ())}):
            matched: set[int] = set()
            for name in self._names[member_id]:
                if name.room_kind not in (RoomKind.PUBLIC, room_kind):
                    continue
                if name.digests <= word_of.keys():
                    matched |= name.digests
                elif not name.is_id:
                    matched |= {d for d in name.digests if word_of.get(d) in telling}
            if matched:
                yield member_id, " ".join(word for d, word in word_of.items() if d in matched)

    def _add(self, member_id: int, name: Name) -> None:
        self._names.setdefault(member_id, set()).add(name)
        for digest in name.digests:
            self._bearers[digest].add(member_id)


def _digests(name: str) -> frozenset[int]:
    return frozenset(term_ids(words(name)))


def _placeholders(some: Collection[int]) -> str:
    return ", ".join(["%s"] * len(some))
