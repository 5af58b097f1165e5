import secrets
from typing import Self

from django.db import models

from memories import signing
from memories.models.base import OftenRead


def new_salt() -> str:
    return secrets.token_hex(16)


class TextQuerySet(models.QuerySet["Text"]):
    def surviving(self) -> Self:
        return self.exclude(salt="")

    def blank(self) -> int:
        """Also blanks the claims that a language model made after it was shown these."""
        named = self.surviving().values("pk")
        drawn = Text.objects.filter(refused_claims__run__shown__in=named).values("pk")
        return Text.objects.filter(pk__in=named.union(drawn)).update(body="", details={}, salt="")


class Text(OftenRead):
    """The only place where people's words are stored.

    A row is written once and may be blanked once; it is never edited, deleted or indexed by its
    words. SQLite then has no cause to move it between pages, which is what leaves stray copies.
    """

    member = models.ForeignKey("Member", models.PROTECT, related_name="texts")
    body = models.TextField()
    details = models.JSONField(default=dict)  # slot, telling value, entities, fragment keywords
    salt = models.CharField(max_length=32, default=new_salt)

    objects = TextQuerySet.as_manager()

    @property
    def erased(self) -> bool:
        return not self.salt

    @property
    def digest(self) -> str:
        """What the ledger records. Without the salt, no guess can be tested against it."""
        return signing.digest(self.salt, self.body, self.details)[:32]
