from django.db import models
from django.utils import timezone

from memories.models import Guild
from memories.models.memory import new_id


class Import(models.Model):
    """One file on its way in. Its id is the batch of the messages and events that it brought.

    It holds ids, counts and our own words: nothing from the file, not even its name.
    """

    class State(models.TextChoices):
        CHECKING = "checking", "Reading the file"
        READY = "ready", "Waiting for you to confirm"
        RUNNING = "running", "Importing"
        DONE = "done", "Imported"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"
        UNDONE = "undone", "Undone"

    AT_WORK = (State.CHECKING, State.RUNNING)
    UNFINISHED = (*AT_WORK, State.READY)

    id = models.UUIDField(primary_key=True, default=new_id)
    guild = models.ForeignKey(Guild, models.PROTECT, related_name="imports")
    actor = models.CharField(max_length=64)
    format = models.CharField(max_length=16)
    options = models.JSONField(default=dict)
    uploaded = models.BooleanField(default=False)  # otherwise a command is reading its own file
    state = models.CharField(max_length=16, choices=State, default=State.CHECKING, db_index=True)
    error = models.TextField(blank=True)

    total = models.PositiveBigIntegerField(default=0)  # rows in the file
    position = models.PositiveBigIntegerField(default=0)  # rows dealt with
    brought = models.JSONField(default=dict)  # counts, by kind of row
    notes = models.JSONField(default=list)

    attempts = models.PositiveSmallIntegerField(default=0)  # only the latest may report progress
    heartbeat_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True)  # until then, the report is a preview

    @property
    def is_at_work(self) -> bool:
        return self.state in self.AT_WORK

    @property
    def can_be_undone(self) -> bool:
        return bool(self.confirmed_at) and self.state not in (*self.UNFINISHED, self.State.UNDONE)


class SkippedRow(models.Model):
    job = models.ForeignKey(Import, models.CASCADE, related_name="skipped")
    place = models.CharField(max_length=100)  # "row 12"
    reason = models.CharField(max_length=300)
