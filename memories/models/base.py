from collections.abc import Collection
from typing import Any, Self

from django.db import models
from django.db.models.base import ModelState


class OftenRead(models.Model):
    """A model whose rows are loaded without `__init__`, which is slow. It sends no `post_init`."""

    class Meta:
        abstract = True

    @classmethod
    def from_db(
        cls, db: str | None, field_names: Collection[str], values: Collection[Any], **_: Any
    ) -> Self:
        instance, state = cls.__new__(cls), ModelState()
        state.adding, state.db = False, db
        instance.__dict__ = dict(zip(field_names, values, strict=True), _state=state)
        return instance
