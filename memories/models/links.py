"""What is known to belong together, stored at the moment when it is known."""

from django.db import models

from memories.models.base import OftenRead
from memories.models.memory import when_set


class Answer(models.Model):
    """A reply of the persona's, and one of its member's messages that it answers."""

    reply = models.ForeignKey("Message", models.CASCADE, related_name="answers", db_index=False)
    message = models.ForeignKey("Message", models.CASCADE, related_name="answered_by")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reply", "message"], name="one_answer")]


class Echo(models.Model):
    """A sentence of the persona's that repeats a memory, of the same member or of another."""

    reply = models.ForeignKey("Message", models.CASCADE, related_name="echoes")
    source = models.ForeignKey("Memory", models.CASCADE, related_name="echoed_by")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    erasure = models.UUIDField(null=True)  # that took the source's words: this is to be masked

    class Meta:
        indexes = [when_set("erasure", name="echo_erasure")]


class Ending(models.Model):
    """A message that ended a fact or closed a promise, and left no memory in its place."""

    memory = models.ForeignKey("Memory", models.CASCADE, related_name="endings", db_index=False)
    message = models.ForeignKey("Message", models.CASCADE, related_name="endings")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "message"], name="one_ending")]


class SummarySource(models.Model):
    """A summary, and the episode of one message that it was written from."""

    summary = models.ForeignKey("Memory", models.CASCADE, related_name="sources", db_index=False)
    source = models.ForeignKey("Memory", models.CASCADE, related_name="summaries")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["summary", "source"], name="one_source")]


class LaterWords(OftenRead):
    """Words that were said after a memory and may change it. Recall gives them with it."""

    memory = models.ForeignKey("Memory", models.CASCADE, related_name="later_words", db_index=False)
    message = models.ForeignKey("Message", models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory", "message", "start"], name="one_later_quote")
        ]
