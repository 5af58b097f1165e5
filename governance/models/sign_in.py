from django.db import models


class SignInRules(models.Model):
    """At most one row: what the owner asks of every account."""

    requires_second_factor = models.BooleanField(default=False)


class CacheEntry(models.Model):
    """The table of Django's database cache, where all processes count attempts to sign in.

    As a model, it is created, emptied and restored like every other table.
    """

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
