"""Who may hear what. Every path into a prompt asks `withheld_because`, and nothing else decides."""

from typing import NamedTuple

from django.db.models import TextChoices

from memories.index import Disclosure
from memories.models.memory import Traits
from memories.policy import Policy
from memories.scope import Scope
from memories.sql import fetch, statements
from memories.vocabulary import SHARED_HISTORY, Kind, Privacy, RoomKind, RoomMode, Status


class Withheld(TextChoices):
    INACTIVE = "inactive", "Not active"
    ELSEWHERE = "elsewhere", "Belongs to another persona or room"
    SECRET = "secret", "Secret"
    PRIVATE = "private", "Too private for this room"
    CLOSENESS = "closeness", "Not close enough yet"
    TRUST = "trust", "Not enough trust"
    UNJUDGED = "unjudged", "Not yet checked for sensitive topics"
    REAL_LIFE = "real_life", "From real life, and this is role-play"
    # These keep one member's memory from the others.
    SENSITIVE = "sensitive", "Sensitive"
    RESTRICTED = "restricted", "Restricted"
    WITHDRAWN = "withdrawn", "Its member has paused or opted out"
    INSTRUCTION = "instruction", "Tells the persona how to behave"
    ECHO = "echo", "Repeats what a member keeps to themselves"


# The reasons worth reporting: the persona knows the memory, and may not say it here.
DISCRETION = frozenset(Withheld) - {
    Withheld.INACTIVE,
    Withheld.ELSEWHERE,
    Withheld.UNJUDGED,
    Withheld.REAL_LIFE,
}
# Triage and review decide what is worth recalling later, not what was said a minute ago.
STILL_IN_WINDOW = frozenset({Status.ACTIVE, Status.PENDING, Status.PRUNED, Status.EXPIRED})
NOTHING_PRIVATE = {f"private_in_{kind}": "never" for kind in ("dm", "group", "public")}

# How a member gets on with the persona is no part of a room's history.
SHARED_IN_A_ROOM = frozenset({Kind.EPISODE, *SHARED_HISTORY} - {Kind.RELATIONSHIP_PROGRESSION})
SHARED_IN_A_GUILD = frozenset({Kind.EPISODE, Kind.FACT})
OF_A_LIFE = frozenset({Kind.FACT, Kind.EPISODE, Kind.SUMMARY, *SHARED_HISTORY})
ROOMS_THAT_SHARE = frozenset({RoomKind.PUBLIC, RoomKind.GROUP})
# For a room of each kind, the kinds that it may have had when fewer could hear it.
NARROWER: dict[str, frozenset[str]] = {
    RoomKind.DM: frozenset(),
    RoomKind.GROUP: frozenset({RoomKind.DM}),
    RoomKind.UNKNOWN: frozenset({RoomKind.DM, RoomKind.GROUP}),
    RoomKind.PUBLIC: frozenset({RoomKind.DM, RoomKind.GROUP, RoomKind.UNKNOWN}),
}
OWN = Disclosure()


class Audience(NamedTuple):
    persona_id: int
    room_id: int | None
    room_kind: str
    roleplay: bool
    closeness: int
    trust: float
    policy: Policy
    member_id: int | None = None
    public_rooms: frozenset[int] = frozenset()  # only where the whole guild's talk is shared

    @property
    def hears_the_room(self) -> bool:
        is_on = self.policy.community_memory != "off"
        return is_on and self.room_id is not None and self.room_kind in ROOMS_THAT_SHARE

    @property
    def hears_the_guild(self) -> bool:
        return self.policy.community_memory == "guild"

    @classmethod
    def of(cls, scope: Scope) -> "Audience":
        relationship, policy = scope.relationship, scope.guild.policy
        is_shared = policy.community_memory == "guild"
        public_rooms = fetch(statements.PUBLIC_ROOMS, [scope.guild.pk]) if is_shared else []
        return cls(
            persona_id=scope.persona.pk,
            room_id=scope.room.pk,
            room_kind=scope.room.kind,
            roleplay=scope.room.mode == RoomMode.ROLEPLAY,
            closeness=relationship.closeness,
            trust=relationship.trust,
            policy=policy.model_copy(update=NOTHING_PRIVATE) if scope.public_only else policy,
            member_id=scope.member.pk,
            public_rooms=frozenset(row[0] for row in public_rooms),
        )


def withheld_because(
    traits: Traits,
    audience: Audience,
    disclosure: Disclosure = OWN,
    *,
    in_window: bool = False,
    guild_owner: bool = False,
) -> Withheld | None:
    """None if the audience may hear it. `guild_owner` marks what the guild holds, not a member."""
    if traits.status != Status.ACTIVE and not (in_window and traits.status in STILL_IN_WINDOW):
        return Withheld.INACTIVE
    if not in_window and not _belongs(traits, audience, guild_owner):
        return Withheld.ELSEWHERE
    is_here = traits.room_id is not None and traits.room_id == audience.room_id
    # A room that has been opened to more people is not the place where it was said.
    said_here = is_here and disclosure.room_kind not in NARROWER[audience.room_kind]
    if disclosure.shared:
        if not _reaches_others(traits, audience, disclosure):
            return Withheld.ELSEWHERE
        if reason := kept_from_others(traits, disclosure):
            return reason
        if disclosure.room_kind == RoomKind.GROUP and not said_here:
            return Withheld.PRIVATE
        if traits.unjudged:
            return Withheld.UNJUDGED
    if traits.privacy == Privacy.SECRET:
        return Withheld.SECRET
    if in_window and said_here:
        return Withheld.UNJUDGED if traits.may_be_blocked else None
    if traits.privacy == Privacy.PRIVATE and not _private_enough(audience, said_here):
        return Withheld.PRIVATE
    if audience.closeness < traits.min_closeness:
        return Withheld.CLOSENESS
    if audience.trust < traits.min_trust:
        return Withheld.TRUST
    # After the rest, so that the pre-send check still guards what is private.
    if audience.roleplay and not guild_owner and _is_real_life(traits, audience):
        return Withheld.REAL_LIFE
    must_wait = traits.may_be_blocked or (traits.unjudged and not is_here)
    return Withheld.UNJUDGED if must_wait else None


def kept_from_others(traits: Traits, disclosure: Disclosure) -> Withheld | None:
    """Why no other member may hear it, wherever they ask."""
    if traits.status not in STILL_IN_WINDOW:
        return Withheld.INACTIVE
    if traits.privacy == Privacy.SECRET:
        return Withheld.SECRET
    if disclosure.sensitive:
        return Withheld.SENSITIVE
    if traits.privacy == Privacy.PRIVATE and disclosure.room_kind != RoomKind.GROUP:
        return Withheld.RESTRICTED if disclosure.room_kind == RoomKind.PUBLIC else Withheld.PRIVATE
    if traits.min_closeness or traits.min_trust:
        return Withheld.RESTRICTED
    if traits.status == Status.PENDING or disclosure.instructs:
        return Withheld.INSTRUCTION
    return Withheld.WITHDRAWN if disclosure.withdrawn else None


def _reaches_others(traits: Traits, audience: Audience, disclosure: Disclosure) -> bool:
    """Both the kind that its room had then and the kind that it has now must allow it."""
    if disclosure.room_kind in (RoomKind.DM, RoomKind.UNKNOWN):
        return False
    is_here = traits.room_id == audience.room_id
    if audience.hears_the_room and is_here and traits.kind in SHARED_IN_A_ROOM:
        return True
    return (
        audience.hears_the_guild
        and traits.kind in SHARED_IN_A_GUILD
        and disclosure.room_kind != RoomKind.GROUP
        and (traits.room_id is None or traits.room_id in audience.public_rooms)
    )


def _belongs(traits: Traits, audience: Audience, guild_owner: bool) -> bool:
    for_one_room = traits.kind == Kind.CONTEXT or (guild_owner and traits.room_id is not None)
    if for_one_room and traits.room_id != audience.room_id:
        return False
    if traits.kind in (Kind.EPISODE, Kind.SUMMARY) and traits.fiction and not audience.roleplay:
        return False
    if traits.persona_id in (None, audience.persona_id):
        return True
    if traits.kind == Kind.FACT:
        return audience.policy.share_facts
    return traits.kind == Kind.EPISODE and audience.policy.share_episodes


def _is_real_life(traits: Traits, audience: Audience) -> bool:
    """What was entered or said in this very room is the story's, whatever its mode was then."""
    if traits.fiction or audience.policy.real_life_in_roleplay or traits.kind not in OF_A_LIFE:
        return False
    return traits.kind == Kind.FACT or traits.room_id != audience.room_id


def _private_enough(audience: Audience, said_here: bool) -> bool:
    if audience.room_kind == RoomKind.DM:
        reach = audience.policy.private_in_dm
    elif audience.room_kind == RoomKind.GROUP:
        reach = audience.policy.private_in_group
    else:
        reach = audience.policy.private_in_public
    return reach == "always" or (reach == "where_said" and said_here)
