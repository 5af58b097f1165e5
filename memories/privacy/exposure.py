"""Who may hear what. Every path into a prompt asks `withheld_because`, and nothing else decides."""

from typing import NamedTuple

from django.db.models import TextChoices

from memories.models import Relationship
from memories.models.memory import Traits
from memories.policy import Policy
from memories.scope import Scope
from memories.sql import find
from memories.vocabulary import Kind, Privacy, RoomKind, RoomMode, Status


class Withheld(TextChoices):
    INACTIVE = "inactive", "Not active"
    ELSEWHERE = "elsewhere", "Belongs to another persona or room"
    SECRET = "secret", "Secret"
    PRIVATE = "private", "Too private for this room"
    CLOSENESS = "closeness", "Not close enough yet"
    TRUST = "trust", "Not enough trust"


# The reasons worth reporting: the persona knows the memory, and may not say it here.
DISCRETION = frozenset({Withheld.SECRET, Withheld.PRIVATE, Withheld.CLOSENESS, Withheld.TRUST})
# Triage and review decide what is worth recalling later, not what was said a minute ago.
STILL_IN_WINDOW = frozenset({Status.ACTIVE, Status.PENDING, Status.PRUNED, Status.EXPIRED})
NOTHING_PRIVATE = {f"private_in_{kind}": "never" for kind in ("dm", "group", "public")}


class Audience(NamedTuple):
    persona_id: int
    room_id: int | None
    room_kind: str
    roleplay: bool
    closeness: int
    trust: float
    policy: Policy

    @classmethod
    def of(cls, scope: Scope) -> "Audience":
        relationship = find(Relationship, member_id=scope.member.pk, persona_id=scope.persona.pk)
        relationship = relationship or Relationship()
        policy = scope.guild.policy
        return cls(
            persona_id=scope.persona.pk,
            room_id=scope.room.pk,
            room_kind=scope.room.kind,
            roleplay=scope.room.mode == RoomMode.ROLEPLAY,
            closeness=relationship.closeness,
            trust=relationship.trust,
            policy=policy.model_copy(update=NOTHING_PRIVATE) if scope.public_only else policy,
        )


def withheld_because(
    traits: Traits, audience: Audience, *, in_window: bool = False, guild_owner: bool = False
) -> Withheld | None:
    """None if the audience may hear it. `guild_owner` marks what the guild holds, not a member."""
    if traits.status != Status.ACTIVE and not (in_window and traits.status in STILL_IN_WINDOW):
        return Withheld.INACTIVE
    if not in_window and not _belongs(traits, audience, guild_owner):
        return Withheld.ELSEWHERE
    if traits.privacy == Privacy.SECRET:
        return Withheld.SECRET
    if in_window:
        return None
    if traits.privacy == Privacy.PRIVATE and not _private_enough(traits, audience):
        return Withheld.PRIVATE
    if audience.closeness < traits.min_closeness:
        return Withheld.CLOSENESS
    if audience.trust < traits.min_trust:
        return Withheld.TRUST
    return None


def _belongs(traits: Traits, audience: Audience, guild_owner: bool) -> bool:
    for_one_room = traits.kind == Kind.CONTEXT or (guild_owner and traits.room_id is not None)
    if for_one_room and traits.room_id != audience.room_id:
        return False
    if traits.kind == Kind.EPISODE and traits.fiction and not audience.roleplay:
        return False
    if traits.persona_id in (None, audience.persona_id):
        return True
    if traits.kind == Kind.FACT:
        return audience.policy.share_facts
    return traits.kind == Kind.EPISODE and audience.policy.share_episodes


def _private_enough(traits: Traits, audience: Audience) -> bool:
    if audience.room_kind == RoomKind.DM:
        reach = audience.policy.private_in_dm
    elif audience.room_kind == RoomKind.GROUP:
        reach = audience.policy.private_in_group
    else:
        reach = audience.policy.private_in_public
    said_here = traits.room_id is not None and traits.room_id == audience.room_id
    return reach == "always" or (reach == "where_said" and said_here)
