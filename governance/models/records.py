from django.db import models
from django.utils import timezone

from memories.models import Guild, Member, Memory, Persona, Text
from memories.models.memory import new_id


class AuditEntry(models.Model):
    """Who did what. It holds ids and settings, never remembered text, and cannot be changed."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=64)
    action = models.CharField(max_length=40)
    guild = models.ForeignKey(Guild, models.PROTECT, null=True, related_name="+", db_index=False)
    details = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["guild", "at"], name="audit_recent")]


class Erasure(models.Model):
    """The receipt. Its id is the batch of the events that it caused."""

    class Target(models.TextChoices):
        MEMORY = "memory", "A memory"
        MESSAGE = "message", "A deleted message"
        EDIT = "edit", "Words edited out of a message"
        PERSONA = "persona", "A persona's history"
        MEMBER = "member", "A member"
        GUILD = "guild", "A guild"

    class Mode(models.TextChoices):
        ERASE = "erase", "Erased"
        BLOCK = "block", "Erased and blocked"

    class State(models.TextChoices):
        RUNNING = "running", "Erasing"
        PENDING = "pending", "Erased; clearing the database's files"
        COMPLETE = "complete", "Complete"

    id = models.UUIDField(primary_key=True, default=new_id)
    guild = models.ForeignKey(Guild, models.PROTECT, related_name="erasures")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="erasures")
    persona = models.ForeignKey(Persona, models.PROTECT, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.PROTECT, null=True, related_name="erasures")
    target = models.CharField(max_length=16, choices=Target)
    mode = models.CharField(max_length=16, choices=Mode, default=Mode.ERASE)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING, db_index=True)
    actor = models.CharField(max_length=64)
    reason = models.ForeignKey(Text, models.PROTECT, null=True, related_name="+", db_index=False)
    reach = models.JSONField(default=dict)  # counts
    tells = models.JSONField(default=list)  # as its tombstones hold them
    kept = models.JSONField(default=list)  # ids of the memories that still hold some of the words
    texts = models.JSONField(default=list)  # ids of the messages' texts that it blanked
    stores = models.JSONField(default=list)  # [{store, leftovers}], when last checked
    created_at = models.DateTimeField(default=timezone.now)
    completed_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["guild", "created_at"], name="erasure_recent")]

    @property
    def is_clean(self) -> bool:
        return bool(self.stores) and not any(store["leftovers"] for store in self.stores)
