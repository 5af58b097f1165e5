"""Keyed digests. They use the ledger key, so Django's secret key is free to change."""

import hashlib
import hmac
import json
from typing import Any

from django.conf import settings


def digest(key: str, *parts: Any) -> str:
    message = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hmac.new(key.encode(), message.encode(), hashlib.sha256).hexdigest()


def sign(*parts: Any) -> str:
    return digest(settings.LEDGER_KEY, *parts)


def lookup_key(*parts: Any) -> int:
    """A digest that fits a database integer, so that text can be found without being indexed."""
    return int(sign(*parts)[:15], 16)
