from django.db import models

from memories.models.memory import when_set
from memories.vocabulary import RoomKind


class RoomName(models.Model):
    """A name that a member has gone by in a room that is no DM. The newest row is the current."""

    member = models.ForeignKey("Member", models.CASCADE, related_name="room_names")
    room = models.ForeignKey("Room", models.CASCADE, related_name="+", db_index=False)
    room_kind = models.CharField(max_length=16, choices=RoomKind)  # as it was at the time
    text = models.ForeignKey("Text", models.PROTECT, related_name="+", db_index=False)


class Echo(models.Model):
    """A sentence of the persona's, in one member's turn, that repeats another member's message."""

    reply = models.ForeignKey("Message", models.CASCADE, related_name="echoes")
    source = models.ForeignKey("Message", models.CASCADE, related_name="echoed_by")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    erasure = models.UUIDField(null=True)  # that took the source's words: this is to be masked

    class Meta:
        indexes = [when_set("erasure", name="echo_erasure")]
