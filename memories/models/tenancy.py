import secrets
from datetime import date
from functools import cached_property
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from memories import policy, sql
from memories.inputs import MAX_ID
from memories.models.base import OftenRead
from memories.policy import Policy
from memories.vocabulary import Closeness, RoomKind, RoomMode

GUILD_OWNER = ""  # no external id can be empty

# Kept messages, and days with any, that each step takes: one long evening makes no friend.
CLOSENESS_STEPS = [
    (Closeness.CLOSE, 150, 20),
    (Closeness.FRIEND, 30, 5),
    (Closeness.ACQUAINTANCE, 3, 1),
]


def new_epoch() -> int:
    return secrets.randbits(62)


class Installation(OftenRead):
    """One row: the settings that every guild starts from."""

    settings = models.JSONField(default=dict)

    @classmethod
    def get(cls) -> "Installation":
        return sql.find(cls, id=1) or cls.objects.get_or_create(pk=1)[0]


class Guild(OftenRead):
    key = models.CharField(max_length=MAX_ID, unique=True)
    name = models.CharField(max_length=MAX_ID, blank=True)
    settings = models.JSONField(default=dict)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True)  # nothing sent before this is accepted again

    @property
    def label(self) -> str:
        return self.name or self.key

    @cached_property
    def policy(self) -> Policy:
        return policy.combine(Installation.get().settings, self.settings)

    @cached_property
    def owner(self) -> "Member":
        return Member.objects.get_or_create(guild=self, key=GUILD_OWNER)[0]


class Member(OftenRead):
    """A person in a guild, and the unit of locking, chaining and caching.

    What belongs to the guild itself (persona cores, shared fragments and lessons) is held by one
    more such row, the guild owner, so that it has the same ledger as everything else.
    """

    guild = models.ForeignKey(Guild, models.PROTECT, related_name="members", db_index=False)
    key = models.CharField(max_length=MAX_ID)
    name = models.ForeignKey("Text", models.PROTECT, null=True, related_name="+", db_index=False)
    paused = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)  # their words stay out of others' recall
    time_zone = models.CharField(max_length=64, blank=True, db_default="", default="")
    created_at = models.DateTimeField(default=timezone.now)
    last_message_at = models.DateTimeField(null=True)
    needs_consolidation = models.BooleanField(default=False)

    seq = models.PositiveBigIntegerField(default=0)  # of the last event
    head = models.CharField(max_length=64, blank=True)  # its hash

    # A cache catches up by revision, and starts afresh when the epoch differs.
    epoch = models.BigIntegerField(default=new_epoch)
    revision = models.PositiveBigIntegerField(default=0)
    fragment_revision = models.PositiveBigIntegerField(default=0)
    stamp = models.BigIntegerField(default=0)  # set by the database: see `rooms.changes`

    has_open_ledger = False  # while it has, this object is ahead of its row

    class Meta:
        constraints = [models.UniqueConstraint(fields=["guild", "key"], name="one_member_per_id")]
        indexes = [models.Index(fields=["guild", "stamp"], name="member_stamp")]

    @property
    def is_guild_owner(self) -> bool:
        return self.key == GUILD_OWNER

    @property
    def zone(self) -> ZoneInfo | None:
        """Without one, each message's own offset stands for it."""
        return ZoneInfo(self.time_zone) if self.time_zone else None

    @property
    def display_name(self) -> str:
        return self.name.body if self.name else ""

    @property
    def label(self) -> str:
        return "Everyone" if self.is_guild_owner else self.display_name or self.key


class Persona(OftenRead):
    guild = models.ForeignKey(Guild, models.PROTECT, related_name="personas", db_index=False)
    key = models.CharField(max_length=MAX_ID)
    name = models.CharField(max_length=MAX_ID)
    named_by_operator = models.BooleanField(default=False)
    emoji = models.CharField(max_length=32, default="💬")
    colour = models.CharField(max_length=7, default="#5b5bd6")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["guild", "key"], name="one_persona_per_key")]


class Room(OftenRead):
    guild = models.ForeignKey(Guild, models.PROTECT, related_name="rooms", db_index=False)
    key = models.CharField(max_length=MAX_ID)
    name = models.CharField(max_length=MAX_ID, blank=True)
    reported_kind = models.CharField(max_length=16, choices=RoomKind, default=RoomKind.UNKNOWN)
    reported_mode = models.CharField(max_length=16, choices=RoomMode, default=RoomMode.NORMAL)
    operator_kind = models.CharField(max_length=16, choices=RoomKind, blank=True)
    operator_mode = models.CharField(max_length=16, choices=RoomMode, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["guild", "key"], name="one_room_per_id")]

    @property
    def kind(self) -> str:
        return self.operator_kind or self.reported_kind

    @property
    def mode(self) -> str:
        return self.operator_mode or self.reported_mode

    @property
    def label(self) -> str:
        return self.name or self.key


class Relationship(OftenRead):
    member = models.ForeignKey(Member, models.CASCADE, related_name="relationships", db_index=False)
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="relationships")
    messages = models.PositiveIntegerField(default=0)
    days = models.PositiveIntegerField(default=0)
    last_day = models.DateField(null=True)
    fixed_closeness = models.PositiveSmallIntegerField(choices=Closeness, null=True)
    fixed_trust = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "persona"], name="one_relationship_per_pair")
        ]

    def grow(self, days: list[date]) -> None:
        """Count one kept message for each entry."""
        self.messages += len(days)
        new_days = {day for day in days if self.last_day is None or day > self.last_day}
        self.days += len(new_days)
        self.last_day = max(new_days, default=self.last_day)

    @property
    def closeness(self) -> Closeness:
        if self.fixed_closeness is not None:
            return Closeness(self.fixed_closeness)
        for closeness, messages, days in CLOSENESS_STEPS:
            if self.messages >= messages and self.days >= days:
                return closeness
        return Closeness.STRANGER

    @property
    def trust(self) -> float:
        if self.fixed_trust is not None:
            return self.fixed_trust
        return round(min(0.9, 0.3 + 0.02 * self.days), 2)
