from typing import Any, NamedTuple, Self

from django.db import models
from django.db.models.functions import Coalesce
from uuid_utils.compat import uuid7

from memories.language.terms import ANALYSER
from memories.models.base import OftenRead
from memories.models.erasing import ErasableQuerySet
from memories.models.fields import OftenNull, TermsField
from memories.vocabulary import (
    CLOSABLE,
    LAYER_OF,
    Action,
    Closeness,
    Kind,
    Origin,
    Privacy,
    Role,
    Status,
)


def new_id() -> Any:
    """Ordered by time, so that the newest rows are also the last in the primary key."""
    return uuid7()


def when_set(*fields: str, name: str) -> models.Index:
    """An index that costs nothing for the many rows where its first column is empty."""
    condition = models.Q(**{f"{fields[0]}__isnull": False})
    return models.Index(fields=fields, name=name, condition=condition)


# What a person hid or restricted. What only follows from that is not included.
SUPPRESSING = (
    models.Q(status="hidden", veiled_by__isnull=True)
    | models.Q(restricted_by=models.F("id"))
    | models.Q(privacy="secret", restricted_by__isnull=True, message__isnull=True)
)


class MemoryQuerySet(ErasableQuerySet["Memory"]):
    GUILD, TIME = "guild", "stated_at"
    PERSONA = Coalesce("persona", "message__persona")  # only its message says who overheard it

    def active(self) -> Self:
        return self.filter(status=Status.ACTIVE)

    def surviving(self) -> Self:
        return self.exclude(status=Status.ERASED)

    def derived(self) -> Self:
        return self.filter(message=None)

    def unsettled(self) -> Self:
        """Facts in doubt. Saying one again answers the doubt, as does the end of either."""
        doubted = self.active().filter(doubted_by__status=Status.ACTIVE)
        newer_said = Coalesce("doubted_by__affirmed_at", "doubted_by__stated_at")
        return doubted.filter(models.Q(affirmed_at=None) | models.Q(affirmed_at__lte=newer_said))

    def once_true(self) -> Self:
        """Past values: facts that ended or were replaced. What was corrected never was true."""
        ended = Event.objects.filter(memory=models.OuterRef("pk"), action=Action.ENDED)
        replaced = models.Q(superseded_by__is_correction=False) & ~models.Q(
            superseded_by__status=Status.ERASED
        )
        return self.derived().filter(
            replaced | models.Q(models.Exists(ended), superseded_by=None),
            kind=Kind.FACT,
            status=Status.SUPERSEDED,
            closed_at__isnull=False,
            veiled_by=None,
            inferred=False,
        )

    def with_text(self) -> Self:
        return self.select_related("text")


class Memory(OftenRead):
    """What the ledger's events add up to. Only `memories.ledger` writes it."""

    id = models.UUIDField(primary_key=True, default=new_id)
    guild = models.ForeignKey("Guild", models.PROTECT, related_name="memories", db_index=False)
    member = models.ForeignKey("Member", models.PROTECT, related_name="memories", db_index=False)
    persona = models.ForeignKey(
        "Persona", models.PROTECT, null=True, related_name="+", db_index=False
    )
    room = models.ForeignKey("Room", models.PROTECT, null=True, related_name="+", db_index=False)
    message = models.OneToOneField("Message", models.PROTECT, null=True, related_name="episode")
    message.register_lookup(OftenNull)
    text = models.ForeignKey("Text", models.PROTECT, related_name="+", db_index=False)

    kind = models.CharField(max_length=32, choices=Kind)
    status = models.CharField(max_length=16, choices=Status, default=Status.ACTIVE)
    origin = models.CharField(max_length=16, choices=Origin, default=Origin.MESSAGE)
    speaker = models.CharField(max_length=16, choices=Role, default=Role.USER)
    importance = models.FloatField(default=0.5)
    confidence = models.FloatField(default=1.0)
    usefulness = models.SmallIntegerField(default=0)  # helpful less unhelpful votes
    inferred = models.BooleanField(default=False)
    is_correction = models.BooleanField(default=False)
    fiction = models.BooleanField(default=False)
    protected = models.BooleanField(default=False)

    privacy = models.CharField(max_length=16, choices=Privacy, default=Privacy.PRIVATE)
    sensitive = models.BooleanField(default=False)
    min_closeness = models.PositiveSmallIntegerField(choices=Closeness, default=0)
    min_trust = models.FloatField(default=0.0)

    created_at = models.DateTimeField()
    stated_at = models.DateTimeField()
    affirmed_at = models.DateTimeField(null=True)  # when it was last repeated
    occurred_on = models.DateField(null=True)
    due_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)  # when it was fulfilled, or stopped being true
    expires_at = models.DateTimeField(null=True)

    superseded_by = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="predecessors", db_index=False
    )
    veiled_by = models.ForeignKey(  # the hidden or corrected memory that keeps this out of recall
        "self", models.DO_NOTHING, null=True, related_name="suppressed", db_index=False
    )
    restricted_by = models.ForeignKey(  # itself, if a person restricted it; or the one it follows
        "self", models.DO_NOTHING, null=True, related_name="restricted", db_index=False
    )
    doubted_by = models.ForeignKey(  # a newer fact that may have ended this one
        "self", models.DO_NOTHING, null=True, related_name="doubted", db_index=False
    )

    first_seq = models.PositiveBigIntegerField()
    seq = models.PositiveBigIntegerField()  # of its latest event
    revision = models.PositiveBigIntegerField(default=0)
    slot_key = models.BigIntegerField(null=True)
    claim_key = models.BigIntegerField(null=True)
    unjudged = models.BooleanField(default=False)  # a new message that the encoder has yet to read
    may_be_blocked = models.BooleanField(default=False)  # until then: see `extraction.blocked`

    objects = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["member", "revision"], name="memory_revision"),
            models.Index(fields=["guild", "stated_at"], name="memory_recent"),
            models.Index(
                fields=["guild", "kind", "stated_at"],
                name="memory_derived_by_guild",
                condition=models.Q(message__isnull=True),
            ),
            models.Index(
                fields=["member", "kind"],
                name="memory_derived_by_member",
                condition=models.Q(message__isnull=True),
            ),
            when_set("due_at", name="memory_due"),
            when_set("slot_key", name="memory_slot"),
            when_set("claim_key", name="memory_claim"),
            when_set("superseded_by", name="memory_successor"),
            when_set("doubted_by", name="memory_doubt"),
            when_set("veiled_by", name="memory_veil"),
            when_set("restricted_by", name="memory_restriction"),
            models.Index(fields=["member"], name="memory_suppressing", condition=SUPPRESSING),
            when_set("expires_at", name="memory_expiry"),
        ]

    @property
    def layer(self) -> str:
        return LAYER_OF[self.kind]

    @property
    def body(self) -> str:
        return self.text.body

    @property
    def slot(self) -> str:
        return self.text.details.get("slot", "")

    @property
    def value(self) -> str:
        return self.text.details.get("value", "")

    @property
    def is_open(self) -> bool:
        return self.kind in CLOSABLE and self.status == Status.ACTIVE and not self.closed_at


class Evidence(models.Model):
    """The span of a message that supports a derived memory."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="evidence", db_index=False)
    message = models.ForeignKey("Message", models.PROTECT, related_name="citations")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory", "message"], name="one_quote_per_message")
        ]

    @property
    def quote(self) -> str:
        return self.message.text.body[self.start : self.end]


class Summarised(models.IntegerChoices):
    """How far the worker has got with summarising a message."""

    NOT = 0
    SITTING = 1
    MONTH = 2


class SearchEntry(OftenRead):
    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="search")
    terms = TermsField()
    analyser = models.PositiveSmallIntegerField(db_default=1)  # the version that made the terms
    links = models.TextField(blank=True)  # term ids of the entities that it names
    distinctive_terms = models.TextField(blank=True)  # those that give a derived memory away
    marks = models.PositiveSmallIntegerField(default=0)  # of `language.marks.Mark`
    first_day = models.IntegerField(default=0)  # the days that it speaks of, as ordinals
    last_day = models.IntegerField(default=0)
    vector = models.BinaryField()
    embedder = models.BigIntegerField(db_index=True)  # 0 while the vector is still to be made
    wording = models.BigIntegerField(db_default=0)  # the same for two messages that say the same
    salience = models.FloatField(default=0.0)  # see `memories.salience`, as for the next
    aspect = models.PositiveSmallIntegerField(default=0)
    summarised = models.PositiveSmallIntegerField(default=Summarised.MONTH.value)
    judged = models.BooleanField(default=False)  # by the encoder, for sensitive topics

    class Meta:
        indexes = [
            models.Index(
                fields=["memory"], name="search_unjudged", condition=models.Q(judged=False)
            ),
            models.Index(
                fields=["summarised"],
                name="search_unsummarised",
                condition=models.Q(summarised=0) | models.Q(summarised=1),
            ),
            models.Index(
                fields=["memory"], name="search_outdated", condition=models.Q(analyser__lt=ANALYSER)
            ),
        ]


class Event(OftenRead):
    """One link of a member's hash chain. The database refuses to update or delete it."""

    member = models.ForeignKey("Member", models.PROTECT, related_name="events", db_index=False)
    seq = models.PositiveBigIntegerField()
    memory = models.ForeignKey(
        Memory, models.DO_NOTHING, related_name="events", db_constraint=False
    )
    action = models.CharField(max_length=16, choices=Action)
    status = models.CharField(max_length=16, choices=Status)  # the memory's, afterwards
    actor = models.CharField(max_length=64)
    at = models.DateTimeField()
    data = models.JSONField()
    reason = models.ForeignKey("Text", models.PROTECT, null=True, related_name="+", db_index=False)
    batch = models.UUIDField(null=True)  # the extraction run, import or erasure
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "seq"], name="one_event_per_seq")]
        indexes = [when_set("batch", name="event_batch")]


class Traits(NamedTuple):
    """All that exposure depends on. Many memories share one, so each is judged only once."""

    kind: str
    status: str
    privacy: str
    persona_id: int | None
    room_id: int | None
    min_closeness: int
    min_trust: float
    fiction: bool
    unjudged: bool = False
    may_be_blocked: bool = False

    @classmethod
    def of(cls, memory: Memory) -> "Traits":
        return cls(*(getattr(memory, name) for name in cls._fields))
