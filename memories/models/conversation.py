from datetime import datetime, timedelta
from datetime import timezone as fixed_offset

from django.db import models

from memories.inputs import MAX_ID
from memories.models.base import OftenRead
from memories.models.erasing import ErasableQuerySet
from memories.models.memory import when_set
from memories.vocabulary import Privacy, Role, RoomKind


class MessageQuerySet(ErasableQuerySet["Message"]):
    GUILD, TIME, PERSONA = "member__guild", "sent_at", models.F("persona")


class Message(OftenRead):
    """One thing said. The row is also the record of the work still to be done on it."""

    class Stage(models.TextChoices):
        RULES = "rules", "Waiting for rules"
        MODEL = "model", "Waiting for the model"
        FAILED = "failed", "Extraction failed"
        DONE = "done", "Done"

    MOST_ATTEMPTS = 3  # then a failed extraction waits for an operator

    member = models.ForeignKey("Member", models.PROTECT, related_name="messages", db_index=False)
    persona = models.ForeignKey("Persona", models.PROTECT, related_name="+", db_index=False)
    room = models.ForeignKey("Room", models.PROTECT, related_name="messages", db_index=False)
    external_id = models.CharField(max_length=MAX_ID)
    role = models.CharField(max_length=16, choices=Role)
    text = models.ForeignKey("Text", models.PROTECT, related_name="+", db_index=False)
    room_kind = models.CharField(max_length=16, choices=RoomKind)  # as it was at the time
    fiction = models.BooleanField(default=False)
    addressed = models.BooleanField(default=True)  # to the persona, and not merely overheard
    reply_to = models.CharField(max_length=MAX_ID, blank=True, default="")  # an external id
    sent_at = models.DateTimeField()
    utc_offset = models.SmallIntegerField(default=0)  # the sender's, in minutes
    received_at = models.DateTimeField()
    recall_id = models.UUIDField(null=True)  # no foreign key: receipts are buffered, and expire
    batch = models.UUIDField(null=True)  # the import that brought it
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.RULES)
    attempts = models.PositiveSmallIntegerField(default=0)
    triaged = models.BooleanField(default=False)
    abandoned_at = models.DateTimeField(null=True)  # when its chat went on without it

    objects = MessageQuerySet.as_manager()

    class Meta:
        constraints = [
            # The id comes first so that an edit finds every member's copy.
            models.UniqueConstraint(
                fields=["external_id", "member", "room"], name="one_message_per_id"
            )
        ]
        indexes = [
            models.Index(fields=["member", "room", "sent_at"], name="message_conversation"),
            models.Index(fields=["room", "sent_at"], name="message_room"),
            models.Index(fields=["stage", "member"], name="message_stage"),
            when_set("recall_id", name="message_recall"),
            when_set("batch", name="message_batch"),
            when_set("abandoned_at", name="message_abandoned"),
        ]

    @property
    def privacy(self) -> str:
        if hasattr(self, "episode"):
            return self.episode.privacy
        return Privacy.PUBLIC if self.room_kind == RoomKind.PUBLIC else Privacy.PRIVATE

    @property
    def is_fiction(self) -> bool:
        """Whether it was said in a role-play room, or was found to be part of a scene."""
        return self.fiction or (hasattr(self, "episode") and self.episode.fiction)

    @property
    def local_time(self) -> datetime:
        return self.sent_at.astimezone(fixed_offset(timedelta(minutes=self.utc_offset)))
