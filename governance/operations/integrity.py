"""Verifying the ledger, for whoever may audit it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet, Sum

from governance import audit
from governance.access.actors import Actor, Permission
from memories.errors import InvalidError
from memories.ledger import verification
from memories.models import Guild, Member

EVENTS_A_STEP, MEMBERS_A_STEP = 3000, 100
MOST_BREAKS_NAMED = 20


@dataclass
class Progress:
    """Of a verification made in steps, each short enough for one request."""

    expected: int  # events, when it began
    after: int = 0  # the last member verified
    events: int = 0
    broken: int = 0
    breaks: list[tuple[int, str]] = field(default_factory=list)  # member id and problem
    is_done: bool = False


def breaks(actor: Actor, guild: Guild | None, checkpoint: Any = None) -> Iterator[str]:
    """Each member's first break. A saved `checkpoint` also shows a tail that was cut off."""
    members = _members(actor, guild)
    if checkpoint is not None:
        yield from verification.missing_since(checkpoint)
    yield from map(str, verification.verify(members))


def begin(actor: Actor, guild: Guild) -> Progress:
    return Progress(expected=_members(actor, guild).aggregate(all=Sum("seq", default=0))["all"])


def advance(actor: Actor, guild: Guild, progress: Progress) -> None:
    """Verify the next few members. The last step records the outcome."""
    members = _members(actor, guild)
    waiting = members.filter(pk__gt=progress.after).order_by("pk").values_list("pk", "seq")
    ids, enough = [], progress.events + EVENTS_A_STEP
    for member_id, events in waiting[:MEMBERS_A_STEP]:
        ids.append(member_id)
        progress.after = member_id
        progress.events += events
        if progress.events >= enough:
            break
    found = [
        (one.member.pk, one.problem) for one in verification.verify(members.filter(pk__in=ids))
    ]
    progress.broken += len(found)
    progress.breaks = (progress.breaks + found)[:MOST_BREAKS_NAMED]
    progress.is_done = not members.filter(pk__gt=progress.after).exists()
    if progress.is_done:
        audit.record(
            actor, "ledger.verified", guild, events=progress.events, broken=progress.broken
        )


def cut_off_since(actor: Actor, guild: Guild, saved: Any) -> list[str]:
    """What a checkpoint of this guild holds, and its ledger no longer does."""
    actor.require(Permission.AUDIT, guild)
    missing = list(verification.missing_since(saved))
    others = set(Member.objects.exclude(guild=guild).values_list("pk", flat=True))
    if any(member_id in others for member_id, _, _ in saved["heads"]):
        raise InvalidError("checkpoint", "covers another guild; `confidante verify` can check it")
    return missing


def checkpoint(actor: Actor, guild: Guild | None) -> dict[str, Any]:
    heads = verification.checkpoint(_members(actor, guild))
    audit.record(actor, "ledger.checkpoint", guild)
    return heads


def _members(actor: Actor, guild: Guild | None) -> QuerySet[Member]:
    if guild is None:
        actor.require_everywhere(Permission.AUDIT)
        return Member.objects.all()
    actor.require(Permission.AUDIT, guild)
    return guild.members.all()
