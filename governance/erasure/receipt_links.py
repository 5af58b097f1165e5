"""The token that opens one member's receipt without signing in. It never expires."""

from uuid import UUID

from django.utils.crypto import constant_time_compare

from governance.models import Erasure
from memories import signing
from memories.errors import NotFoundError


def token_of(erasure_id: UUID) -> str:
    return signing.sign("receipt", str(erasure_id))[:32]


def open_with(erasure_id: UUID, token: str) -> Erasure:
    found = Erasure.objects.select_related("guild", "member", "persona").filter(pk=erasure_id)
    if constant_time_compare(token, token_of(erasure_id)) and (erasure := found.first()):
        return erasure
    raise NotFoundError("There is no such receipt. Check that the whole link was copied.")
