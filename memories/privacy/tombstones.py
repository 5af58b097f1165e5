"""Enforcing what was erased or blocked, against replays, imports and jobs already running."""

import hashlib
from datetime import datetime
from functools import partial
from operator import methodcaller

from memories import signing
from memories.language import masking
from memories.models import Member, Tombstone
from memories.privacy.fingerprints import Fingerprint, stems_in


def key_of(member: Member) -> str:
    return signing.sign("tombstone", member.guild.key, member.key)


def seal(member: Member, fingerprint: Fingerprint) -> list[list[str]]:
    return fingerprint.mapped(partial(_disguise, key_of(member))).parts()


def tester(member: Member, sealed: list[list[list[str]]]) -> masking.Test:
    """Whether a text tells any of these, which `seal` made."""
    key, erased = key_of(member), [Fingerprint(*map(frozenset, parts)) for parts in sealed]
    return lambda text: any(map(methodcaller("is_stated_in", _heard(key, text)), erased))


def _disguise(key: str, term: str) -> str:
    return hashlib.blake2b(term.encode(), key=key.encode(), digest_size=8).hexdigest()


class Tombstones:
    """One member's. Read them under the member's lock, after any model call."""

    def __init__(self, member: Member) -> None:
        self.guild_erased_at = member.guild.erased_at
        self.wholesale: list[Tombstone] = []
        self.tells: list[tuple[Tombstone, str, Fingerprint]] = []
        for stone in member.tombstones.all():
            if stone.tell is None:
                self.wholesale.append(stone)
            else:
                fingerprint = Fingerprint(*map(frozenset, stone.tell))
                self.tells.append((stone, stone.key or key_of(member), fingerprint))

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
        for key, fingerprint in self._told(*answers, persona_id) if answers else ():
            text = masking.mask_smallest(text, partial(_echoes, key, fingerprint))
        return text

    def _told(
        self, text: str, at: datetime, persona_id: int | None
    ) -> list[tuple[str, Fingerprint]]:
        applying = [
            (key, fingerprint)
            for stone, key, fingerprint in self.tells
            if _applies(stone, at, persona_id)
        ]
        heard = {key: _heard(key, text) for key in {key for key, _ in applying}}
        return [
            (key, fingerprint)
            for key, fingerprint in applying
            if fingerprint.is_stated_in(heard[key])
        ]


def _heard(key: str, text: str) -> set[str]:
    return {_disguise(key, term) for term in stems_in(text)}


def _echoes(key: str, fingerprint: Fingerprint, text: str) -> bool:
    return fingerprint.is_echoed_in(_heard(key, text))


def _applies(stone: Tombstone, stated_at: datetime, persona_id: int | None) -> bool:
    in_time = stone.until is None or stated_at <= stone.until
    return in_time and stone.persona_id in (None, persona_id)
