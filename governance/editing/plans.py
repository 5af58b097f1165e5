"""One plan for each act: the preview shows it, the act follows it, the receipt holds it.

| Part | Holds | Happens |
|---|---|---|
| named | what the person chose | always |
| follows | what `memories.privacy.reach` finds to follow from that | always |
| also mentions | independent memories that share its words | only to those that are ticked |
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self
from uuid import UUID

from django.db.models import QuerySet

from governance.access.actors import Actor
from governance.erasure import service as erasure
from governance.models import Erasure
from memories import signing, sql
from memories.errors import ConflictError, InvalidError
from memories.inputs import AnyText, checked
from memories.ledger import summaries
from memories.ledger.writer import LedgerWriter, locked, open_ledger
from memories.models import Member, Memory, Message
from memories.models.memory import new_id
from memories.privacy.scrub import scrub
from memories.vocabulary import Kind
from memories.writeback.screening import Decision

Do = Callable[[LedgerWriter, str], Sequence[Erasure | Decision]]  # it is given the reason


@dataclass(frozen=True)
class Receipt:
    plan: "Plan"
    erasures: list[Erasure]
    decisions: list[Decision]  # on each new text, the named memory's first


@dataclass
class Share:
    """One member's share of a plan. Each is carried out in that member's ledger."""

    named: list[Memory]
    do: Do
    counts: dict[str, int]
    follows: list[Memory] = field(default_factory=list)
    also_mentions: list[Memory] = field(default_factory=list)
    masked: list[tuple[Message, str]] = field(default_factory=list)  # with what will be left
    restored: list[Memory] = field(default_factory=list)  # freed of what the named did to them
    weakened: list[Memory] = field(default_factory=list)  # these lose a quote, and stay
    suggestions: dict[Memory, str] = field(default_factory=dict)  # new text for the mentions

    def with_summaries_of(self, changed: Sequence[Memory], *, loses_words: bool = False) -> Self:
        """The ledger erases those with their sources, so that they are written again."""
        found = [
            one
            for one in summaries.written_from(changed)
            if (loses_words or not summaries.is_a_persons(one)) and one not in self.follows
        ]
        if found:
            self.follows = [*self.follows, *found]
            self.counts["summaries"] = self.counts.get("summaries", 0) + len(found)
        return self


class Act:
    """Something that a person does to memories, with its arguments."""

    erases: ClassVar[bool] = False

    def require(self, actor: Actor, target: Any) -> None:
        """Raise unless the actor may do this to the target as it is now."""
        raise NotImplementedError

    def share(self, actor: Actor, member: Member, named: list[Any], ticked: list[Memory]) -> Share:
        raise NotImplementedError


@dataclass(frozen=True)
class Plan:
    actor: Actor
    act: Act
    targets: list[Memory] | list[Message]
    ticked: list[Memory]
    shares: dict[Member, Share]
    made_at: dict[Member, int]  # each ledger's length, which tells whether anything has happened

    def part(self, name: str) -> list[Any]:
        return [one for share in self.shares.values() for one in getattr(share, name)]

    @property
    def named(self) -> list[Memory]:
        return self.part("named")

    @property
    def follows(self) -> list[Memory]:
        return self.part("follows")

    @property
    def also_mentions(self) -> list[Memory]:
        """Only what the actor may read: to list a memory here is to tell of its words."""
        return [
            memory
            for member, share in self.shares.items()
            for memory in share.also_mentions
            if self.actor.may_read(memory, member.guild)
        ]

    @property
    def suggestions(self) -> dict[Memory, str]:
        return {m: text for share in self.shares.values() for m, text in share.suggestions.items()}

    @cached_property
    def offers(self) -> list[tuple[Memory, bool, str | None]]:
        """Each mention, ticked or not, in an order that ticking does not change."""
        listed = sorted(
            [*self.ticked, *self.also_mentions], key=lambda m: (bool(m.message_id), m.pk)
        )
        suggestions = self.suggestions
        return [(one, one in self.ticked, suggestions.get(one)) for one in listed]

    @cached_property
    def masks_shown(self) -> list[str]:
        """What will be left of each message that the actor may read."""
        return [
            left
            for member, share in self.shares.items()
            for message, left in share.masked
            if self.actor.may_read(message, member.guild)
        ]

    @property
    def masked(self) -> list[tuple[Message, str]]:
        return self.part("masked")

    @property
    def restored(self) -> list[Memory]:
        return self.part("restored")

    @property
    def weakened(self) -> list[Memory]:
        return self.part("weakened")

    @property
    def counts(self) -> dict[str, int]:
        total: Counter[str] = Counter()
        for share in self.shares.values():
            total.update(share.counts)
        return dict(total)

    @cached_property
    def token(self) -> str:
        """The same for two plans that would change the same things in the same way."""
        # The worker writes summaries at any time, and that is no reason to ask a person again.
        follows = [one for one in self.follows if one.kind != Kind.SUMMARY]
        counts = {name: count for name, count in self.counts.items() if name != "summaries"}
        changed = [*self.named, *self.ticked, *follows, *self.restored, *self.weakened]
        states = sorted((str(one.pk), one.text_id, one.status, one.privacy) for one in changed)
        masks = sorted((message.pk, left) for message, left in self.masked)
        reworded = [text for _, is_ticked, text in self.offers if is_ticked]
        act = type(self.act).__name__
        return signing.sign("plan", act, states, masks, reworded, counts)[:32]


class StalePlanError(ConflictError):
    def __init__(self, now: Plan) -> None:
        super().__init__("plan: what this would change is no longer what was shown; look again")
        self.plan = now


def plan(
    actor: Actor, act: Act, targets: list[Memory] | list[Message], also: Sequence[UUID] = ()
) -> Plan:
    """`also` holds the ids of the ticked mentions. It changes nothing."""
    owners = {target.member_id: target.member for target in targets}
    lengths = dict(_ledger_lengths(list(owners)))
    chosen: dict[Any, Any] = {target.pk: target for target in targets}
    ticked = _ticked(list(owners), [one for one in dict.fromkeys(also) if one not in chosen])
    for target in [*targets, *ticked]:
        target.member = owners[target.member_id]
        act.require(actor, target)
    # Whoever needs several locks takes them in one order, with the guild owner's last.
    members = sorted(owners.values(), key=lambda member: (member.is_guild_owner, member.pk))
    shares = {
        member: act.share(
            actor,
            member,
            [one for one in chosen.values() if one.member_id == member.pk],
            [one for one in ticked if one.member_id == member.pk],
        )
        for member in members
    }
    return Plan(actor, act, targets, ticked, shares, {one: lengths[one.pk] for one in members})


def carry_out(intended: Plan, *, reason: str = "", token: str = "") -> Receipt:
    """With the `token` of a preview, it acts only if the plan is still that one."""
    reason = checked(AnyText, reason, "reason")
    done: list[Erasure | Decision] = []
    with ExitStack() as locks:
        for member in intended.shares:
            locks.enter_context(locked(member))
        now = _as_it_is_now(intended)
        if token not in (now.token, ""):  # read before the act changes what it is made from
            raise StalePlanError(now)
        for member, share in now.shares.items():
            batch = new_id() if now.act.erases else None
            with open_ledger(member, now.actor.id, batch=batch) as ledger:
                done += share.do(ledger, reason)
    if now.act.erases and done and not any(isinstance(one, Erasure) for one in done):
        scrub()  # people edit a message to take words back
    erasures = [erasure.finish(one) for one in done if isinstance(one, Erasure)]
    return Receipt(now, erasures, [one for one in done if isinstance(one, Decision)])


@sql.compiled
def _ledger_lengths(member_ids: list[int]) -> QuerySet[Member, tuple[int, int]]:
    return Member.objects.filter(pk__in=member_ids).values_list("pk", "seq")


def _ticked(member_ids: list[int], ids: list[UUID]) -> list[Memory]:
    if not ids:
        return []
    surviving = Memory.objects.filter(member__in=member_ids).surviving()
    found = surviving.select_related("text", "persona").in_bulk(ids)
    if len(found) < len(ids):
        raise InvalidError("also", "each must be a memory of the same member that is not erased")
    return [found[one] for one in ids]


def _as_it_is_now(intended: Plan) -> Plan:
    """Under the locks. A target may have been read before its ledger's length was."""
    targets: list[Any] = intended.targets
    rows = type(targets[0]).objects.filter(pk__in=[one.pk for one in targets]) if targets else None
    version = "seq" if isinstance(next(iter(targets), None), Memory) else "text_id"
    versions = dict(rows.values_list("pk", version)) if rows is not None else {}
    outdated = [one for one in targets if versions[one.pk] != getattr(one, version)]
    if not outdated and all(member.seq == length for member, length in intended.made_at.items()):
        return intended
    for target in targets:
        member = target.member
        target.refresh_from_db()
        target.member = member
    return plan(intended.actor, intended.act, targets, [one.pk for one in intended.ticked])
