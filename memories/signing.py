"""Keyed digests. They use the ledger key, so Django's secret key is free to change."""

import hmac
import json
from typing import Any

from django.conf import settings

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(key: str, *parts: Any) -> str:
    return hmac.digest(key.encode(), _canonical(parts).encode(), "sha256").hex()


def sign(*parts: Any) -> str:
    return digest(settings.LEDGER_KEY, *parts)


def lookup_key(*parts: Any) -> int:
    """A digest that fits a database integer, so that text can be found without being indexed."""
    return int(sign(*parts)[:15], 16)
