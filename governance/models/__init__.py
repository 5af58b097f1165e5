from governance.models.access import ApiKey, Link, Membership
from governance.models.imports import Import, SkippedRow
from governance.models.records import AuditEntry, Erasure
from governance.models.requests import RequestLog
from governance.models.sign_in import CacheEntry, SignInRules

__all__ = [
    "ApiKey",
    "AuditEntry",
    "CacheEntry",
    "Erasure",
    "Import",
    "Link",
    "Membership",
    "RequestLog",
    "SignInRules",
    "SkippedRow",
]
