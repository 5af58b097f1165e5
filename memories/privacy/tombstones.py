"""Enforcing what was erased or blocked, against replays, imports and jobs already running."""

import hashlib
from datetime import datetime
from functools import partial
from operator import methodcaller

from memories import signing
from memories.language import masking
from memories.models import Member, Tombstone
from memories.privacy.fingerprints import Tell, heard_in


def key_of(member: Member) -> str:
    return signing.sign("tombstone", member.guild.key, member.key)


def seal(member: Member, tell: Tell) -> list[list[str]]:
    return tell.mapped(partial(_disguise, key_of(member))).parts()


def tester(member: Member, sealed: list[list[list[str]]]) -> masking.Test:
    """Whether a text tells any of these, which `seal` made."""
    key, tells = key_of(member), [Tell(*map(frozenset, parts)) for parts in sealed]
    return lambda text: any(map(methodcaller("told_by", _heard(key, text)), tells))


def _disguise(key: str, term: str) -> str:
    return hashlib.blake2b(term.encode(), key=key.encode(), digest_size=8).hexdigest()


class Tombstones:
    """One member's. Read them under the member's lock, after any model call."""

    def __init__(self, member: Member) -> None:
        self.guild_erased_at = member.guild.erased_at
        self.wholesale: list[Tombstone] = []
        self.tells: list[tuple[Tombstone, str, Tell]] = []
        for stone in member.tombstones.all():
            if stone.tell is None:
                self.wholesale.append(stone)
            else:
                tell = Tell(*map(frozenset, stone.tell))
                self.tells.append((stone, stone.key or key_of(member), tell))

    def bury(self, stated_at: datetime, persona_id: int | None) -> bool:
        """Whether everything from that time and persona was erased."""
        if self.guild_erased_at and stated_at <= self.guild_erased_at:
            return True
        return any(_applies(stone, stated_at, persona_id) for stone in self.wholesale)

    def forbid(self, text: str, stated_at: datetime, persona_id: int | None) -> bool:
        return self.bury(stated_at, persona_id) or bool(self._told(text, stated_at, persona_id))

    def redact(
        self,
        text: str,
        stated_at: datetime,
        persona_id: int | None,
        answers: tuple[str, datetime] | None = None,
    ) -> str:
        """Mask what is forbidden. `answers` is the message that this replies to, and its time."""
        if not self.tells:
            return text
        text = masking.mask_smallest(text, lambda piece: self.forbid(piece, stated_at, persona_id))
        for key, tell in self._told(*answers, persona_id) if answers else ():
            text = masking.mask_smallest(text, partial(_echoes, key, tell))
        return text

    def _told(self, text: str, at: datetime, persona_id: int | None) -> list[tuple[str, Tell]]:
        applying = [
            (key, tell) for stone, key, tell in self.tells if _applies(stone, at, persona_id)
        ]
        heard = {key: _heard(key, text) for key in {key for key, _ in applying}}
        return [(key, tell) for key, tell in applying if tell.told_by(heard[key])]


def _heard(key: str, text: str) -> set[str]:
    return {_disguise(key, term) for term in heard_in(text)}


def _echoes(key: str, tell: Tell, text: str) -> bool:
    return tell.echoed_by(_heard(key, text))


def _applies(stone: Tombstone, stated_at: datetime, persona_id: int | None) -> bool:
    in_time = stone.until is None or stated_at <= stone.until
    return in_time and stone.persona_id in (None, persona_id)
